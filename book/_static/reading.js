// What reading on a small screen needs and CSS cannot do alone. The rules are in rhsac.css.
(() => {
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // A cell of up to NAME characters never wraps, and one of more than PROSE is prose.
  const NAME = 12;
  const PROSE = 32;

  // Each cell of a table of prose gets its column's title, to show when the rows are stacked.
  function classify(table) {
    const cells = all(table, "tbody :is(th, td)");
    const length = (cell) => cell.textContent.trim().length;
    cells.forEach((cell) => cell.classList.toggle("rhsac-name", length(cell) <= NAME));
    const sentences = cells.filter((cell) => length(cell) > PROSE);
    if (!sentences.length || table.querySelector("[rowspan], [colspan]")) return;
    table.classList.add("rhsac-prose");
    sentences.forEach((cell) => cell.classList.add("rhsac-sentence"));
    const titles = table.tHead?.rows[0].cells ?? [];
    for (const cell of titles.length > 2 ? cells : []) {
      const title = titles[cell.cellIndex];
      if (cell.cellIndex > 0 && length(cell) && length(title)) {
        cell.prepend(make("span", { className: "rhsac-column", innerHTML: title.innerHTML }));
      }
    }
  }

  function enlarge(image) {
    const dialog = make("dialog", { className: "rhsac-enlarged", ariaLabel: "The figure, enlarged" });
    const large = make("img", { src: image.src, alt: image.alt });
    large.style.minWidth = `${1.3 * (image.getAttribute("width") ?? image.naturalWidth)}px`;
    dialog.append(make("button", { textContent: "Close" }), large);
    dialog.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
  }

  function makeOpenable(image) {
    const button = make("button", { className: "rhsac-enlarge", title: "Open at full size" });
    image.replaceWith(button);
    button.append(image);
    button.addEventListener("click", () => enlarge(image));
  }

  // A phone shows no scroll bar, so what goes on beyond the right edge fades out there.
  function markMore(box) {
    const mark = () =>
      box.classList.toggle("rhsac-more", box.scrollWidth - box.scrollLeft > box.clientWidth + 4);
    const observer = new ResizeObserver(mark);
    [box, ...box.children].forEach((part) => observer.observe(part));
    box.addEventListener("scroll", mark, { passive: true });
  }

  document.addEventListener("DOMContentLoaded", () => {
    all(document, "article table").forEach(classify);
    all(document, "article img:not(a img, button img)").forEach(makeOpenable);
    const boxes = ".rhsac-panel, .rhsac-scroll, .pst-scrollable-table-container, div.math, pre";
    all(document, `article :is(${boxes})`).forEach(markMore);
  });
})();
