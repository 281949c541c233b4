// The exercises' answer boxes. The build gives each its limits and its replies.
{
  const TRUTHS = { true: 1, false: 0 };
  const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/;
  const decimal = (text) => (DECIMAL.test(text) ? Number(text) : NaN);

  const number = (word) => {
    if (Object.hasOwn(TRUTHS, word)) return TRUTHS[word];
    if (word.endsWith("%")) return decimal(word.slice(0, -1)) / 100;
    const [above, below = "1", ...more] = word.split("/");
    return more.length ? NaN : decimal(above) / decimal(below);
  };

  const reply = (typed, key) => {
    let text = typed.trim().toLowerCase().replaceAll("\u2212", "-");
    text = text.replace(/\s*\/\s*/g, "/").replace(/\s+%/g, "%");
    if (!text) return key.blank;
    if (key.limits?.length === 1) {
      // In one number a comma parts the thousands of 40,000, or else is a decimal point.
      text = text.replace(/(?<=[1-9]\d*),(?=\d{3}(?!\d))/g, "").replace(/(?<=\d),(?=\d)/, ".");
    }
    const words = text.split(/[\s,;()[\]"']+/).filter((word) => word && word !== "and");
    if (words.length !== (key.limits ?? key.names).length) return key.misshapen;
    if (key.names) return words.every((word, i) => word === key.names[i]) ? key.right : key.wrong;
    const numbers = words.map(number);
    if (numbers.some(Number.isNaN)) return key.misshapen;
    const within = ([low, high], i) => low <= numbers[i] && numbers[i] <= high;
    return key.limits.every(within) ? key.right : key.wrong;
  };

  for (const form of document.querySelectorAll(".rhsac-answer")) {
    const key = JSON.parse(form.dataset.key);
    const [input, output] = form.querySelectorAll("input, output");
    input.addEventListener("input", () => (output.value = ""));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      output.value = reply(input.value, key);
      output.classList.toggle("right", output.value === key.right);
    });
  }
}

// Sphinx 7 makes a selector of a search result's anchor, and stops at one like #term-B.632.
if (typeof Search !== "undefined") {
  const { htmlToText } = Search;
  Search.htmlToText = (html, anchor) => htmlToText(html, anchor && `#${CSS.escape(anchor.slice(1))}`);
}
