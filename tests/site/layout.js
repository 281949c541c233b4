// Run in a page by check_site.py: list what a reader cannot see or read at the present width.
async () => {
  const LEGIBLE = 9; // pixels
  const SLACK = 4;
  await document.fonts.ready;
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  // The theme's sidebar slides when the width changes.
  document.getAnimations().forEach((a) => a instanceof CSSTransition && a.finish());
  const unseen = "mjx-assistive-mml, .sr-only, .visually-hidden, .headerlink, .copybtn";
  const all = (selector) =>
    [...document.querySelectorAll(`article :is(${selector})`)].filter(
      (node) => node.checkVisibility({ visibilityProperty: true }) && !node.closest(unseen));
  const brief = (node) =>
    (node.alt ?? (node.closest("mjx-container") ?? node).textContent).trim().replace(/\s+/g, " ").slice(0, 70);
  const box = (node) => node.getBoundingClientRect();
  const contents = (node) => {
    const range = document.createRange();
    range.selectNodeContents(node);
    return range;
  };
  const ownText = (node) => [...node.childNodes]
    .filter((child) => child.nodeType === Node.TEXT_NODE && child.data.trim())
    .map((child) => box(contents(child)))
    .filter((place) => place.width);
  const withText = all("*").filter((n) => !n.closest("mjx-container") && ownText(n).length);
  const scrolls = (node) => ["auto", "scroll"].includes(getComputedStyle(node).overflowX);

  // Cut off by an ancestor that hides it, or to the left of where an ancestor's scrolling starts.
  function clipped(node, { left, right }) {
    for (let outer = node; outer && outer !== document.body; outer = outer.parentElement) {
      const edge = box(outer);
      if (getComputedStyle(outer).overflowX === "visible") continue;
      if (edge.width <= 1) return false;
      if (left < edge.left - outer.scrollLeft - SLACK) return true;
      if (!scrolls(outer) && right > edge.right + SLACK) return true;
      [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
    }
    return left < -SLACK;
  }

  function squeezed(node) {
    const words = node.innerText.trim().split(/\s+/).length;
    const { lineHeight, fontSize } = getComputedStyle(node);
    const lines = box(contents(node)).height / (parseFloat(lineHeight) || 1.2 * parseFloat(fontSize));
    return words >= 8 && box(node).width < 170 && words / lines < 3;
  }

  // A picture that does not declare its smallest label is taken to be 10 points at 150 dpi.
  const labelHeight = (image) =>
    box(image).width * (image.dataset.smallestLabel ?? (10 / 72) * (150 / image.naturalWidth));
  const textHeight = (node) =>
    parseFloat(getComputedStyle(node).fontSize) * (node.getScreenCTM?.().a ?? 1);

  function tableFaults(table) {
    let outer = table;
    while (outer && !(scrolls(outer) && outer.scrollWidth > outer.clientWidth + SLACK)) {
      outer = outer.parentElement;
    }
    if (!outer) return [];
    const found = [];
    const edge = box(outer);
    const title = [...table.querySelectorAll("thead th")].find((n) => n.textContent.includes("B.632+"));
    if (title && box(contents(title)).right > edge.right) found.push("B.632+ is hidden");
    const name = table.querySelector("tbody tr > :first-child");
    outer.scrollLeft = outer.scrollWidth;
    if (box(name).left < edge.left - SLACK) found.push("row names scroll away");
    else if (box(name).width > 0.6 * edge.width) found.push("row names cover the table");
    outer.scrollLeft = 0;
    return found.map((fault) => `${fault}: ${brief(table)}`);
  }

  const root = document.documentElement;
  const pictures = all("img").filter((image) => image.naturalWidth);
  const list = (fault, nodes) => nodes.map((node) => `${fault}: ${brief(node)}`);
  return [...new Set([
    ...(root.scrollWidth > root.clientWidth ? [`sideways scroll: ${root.scrollWidth}px`] : []),
    ...list("clipped", withText.filter((node) => ownText(node).some((at) => clipped(node, at)))),
    ...list("clipped", all("mjx-math, img, svg").filter((n) => clipped(n.parentElement, box(n)))),
    ...list("squeezed text", all("td, th, p, li, dd, figcaption").filter(squeezed)),
    ...list("tiny labels", pictures.filter((image) => labelHeight(image) < LEGIBLE - 0.05)),
    ...list("tiny labels", withText.filter((node) => textHeight(node) < LEGIBLE)),
    ...list("figure cannot be opened", all("img").filter((image) => !image.closest("a, button"))),
    ...all("table").flatMap(tableFaults),
  ])];
}
