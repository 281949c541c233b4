// The live figure. `computePartition` repeats rhsac.hypercuboid; a browser test compares them.
if (!customElements.get("rhsac-live")) {
  const MAX_VALUE = 10;
  const KEY_STEPS = {
    ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1, Home: -MAX_VALUE, End: MAX_VALUE,
  };

  // The intervals, H, v and the number of clear samples, for one feature or for several.
  const computePartition = (features, classes) => {
    const intervals = [...new Set(classes)].map((name) =>
      features.map((x) => {
        const classValues = x.filter((_, j) => classes[j] === name);
        return [Math.min(...classValues), Math.max(...classValues)];
      }),
    );
    const H = intervals.map((box) =>
      classes.map((_, j) => +box.every(([L, U], k) => L <= features[k][j] && features[k][j] <= U)),
    );
    const v = classes.map((_, j) => Math.min(1, H.reduce((sum, row) => sum + row[j], -1)));
    return { intervals, H, v, clear: v.filter((confused) => !confused).length };
  };

  const joinMapped = (items, render) => items.map(render).join("");
  const formatPercent = (value) => `${(100 * value) / MAX_VALUE}%`;

  class LiveFigure extends HTMLElement {
    connectedCallback() {
      if (this.shadowRoot) return;
      this.setup = JSON.parse(this.dataset.setup);
      const { concepts, values, classes, colours, style } = this.setup;
      this.names = [...new Set(classes)];
      this.values = structuredClone(values);
      const paired = concepts.includes("significance");
      this.replaceChildren(); // the note for readers with no JavaScript
      const root = this.attachShadow({ mode: "open" });
      root.innerHTML = `<style>${style} :host { --c0: ${colours[0]}; --c1: ${colours[1]} }</style>
        <div class="figure">${this.renderPanel(0)}
        ${paired ? `<section class="pair"></section>${this.renderPanel(1)}` : ""}</div>
        <footer>Drag a sample up or down, or select it and use the arrow keys.
        <button>Reset</button></footer>`;
      this.panels = [...root.querySelectorAll(".panel")];
      this.panels.forEach((panel) => this.addListeners(panel));
      root.querySelector("button").onclick = () => {
        this.values = structuredClone(values);
        this.draw();
      };
      this.draw();
    }

    renderPanel(index) {
      const { values, samples, classes } = this.setup;
      const option = (name, i) => `<option${i === index ? " selected" : ""}>${name}</option>`;
      const sample = (name, j) => `<div class="track"><div role="slider" tabindex="0"
        class="c${this.names.indexOf(classes[j])}" aria-label="${name}, ${classes[j]}"
        aria-orientation="vertical" aria-valuemin="0" aria-valuemax="${MAX_VALUE}"></div></div>`;
      return `<section class="panel">
        <header><label>miRNA <select>${joinMapped(Object.keys(values), option)}</select></label>
        <span class="intervals"></span></header>
        <div class="plot">${joinMapped(this.names, (_, i) => `<div class="band c${i}"></div>`)}
        <div class="axis" aria-hidden="true"><span>${MAX_VALUE}</span><span>${MAX_VALUE / 2}</span>
        <span>0</span></div>${joinMapped(samples, sample)}</div>
        <div class="sums"></div></section>`;
    }

    addListeners(panel) {
      const choice = panel.querySelector("select");
      choice.onchange = () => this.draw();
      panel.querySelectorAll("[role=slider]").forEach((handle, j) => {
        const setValue = (value) => {
          this.values[choice.value][j] = Math.max(0, Math.min(MAX_VALUE, Math.round(value)));
          this.draw();
        };
        handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
        handle.onpointermove = (event) => {
          if (!handle.hasPointerCapture(event.pointerId)) return;
          const track = handle.parentNode.getBoundingClientRect();
          setValue((MAX_VALUE * (track.bottom - event.clientY)) / track.height);
        };
        handle.onkeydown = (event) => {
          if (!(event.key in KEY_STEPS)) return;
          event.preventDefault();
          event.stopPropagation(); // The site turns the page on the left and right arrows.
          setValue(this.values[choice.value][j] + KEY_STEPS[event.key]);
        };
      });
    }

    renderTable(rows) {
      const cell = (flag) => `<td class="is${flag}">${flag}</td>`;
      const row = ([title, flags, kind]) =>
        `<tr class="${kind}"><th scope="row">${title}</th>${joinMapped(flags, cell)}</tr>`;
      const head = joinMapped(this.setup.samples, (name) => `<th scope="col">${name}</th>`);
      return `<table><tr><td></td>${head}</tr>${joinMapped(rows, row)}</table>`;
    }

    draw() {
      const { concepts, classes } = this.setup;
      const n = classes.length;
      const renderScores = (named) =>
        `<p>${joinMapped(named, ([name, value]) => `<span>${name} = <b>${value}</b></span>`)}</p>`;
      const chosen = this.panels.map((panel) => panel.querySelector("select").value);
      const [clearA, clearB] = this.panels.map((panel, index) => {
        const x = this.values[chosen[index]];
        const { intervals, H, v, clear } = computePartition([x], classes);
        panel.querySelectorAll("[role=slider]").forEach((handle, j) => {
          handle.style.bottom = formatPercent(x[j]);
          handle.textContent = x[j];
          handle.setAttribute("aria-valuenow", x[j]);
          handle.classList.toggle("confused", v[j] === 1);
        });
        panel.querySelectorAll(".band").forEach((band, i) => {
          const [[L, U]] = intervals[i];
          Object.assign(band.style, { bottom: formatPercent(L), height: formatPercent(U - L) });
        });
        panel.querySelector(".intervals").innerHTML = joinMapped(
          intervals,
          ([[L, U]], i) => `<span><i class="c${i}"></i>${this.names[i]} [${L}, ${U}]</span>`,
        );
        const rows = H.map((flags, i) => [`<i>H</i> ${this.names[i]}`, flags, `c${i}`]);
        if (concepts.includes("confusion")) rows.push(["<i>v</i>", v, "v"]);
        const scores = [
          ["confused, <i>V</i>", n - clear],
          [`relevance γ(${chosen[index]})`, `${clear}/${n}`],
        ];
        panel.querySelector(".sums").innerHTML =
          this.renderTable(rows) + (concepts.includes("dependency") ? renderScores(scores) : "");
        return clear;
      });
      if (chosen.length < 2) return;
      const [a, b] = chosen;
      const { v, clear } = computePartition([this.values[a], this.values[b]], classes);
      const gains = 2 * clear - clearA - clearB;
      const scores = [
        [`γ(${a}, ${b})`, `${clear}/${n}`],
        [`σ(${a} | ${b})`, `${clear - clearB}/${n}`],
        [`σ(${b} | ${a})`, `${clear - clearA}/${n}`],
      ];
      if (concepts.includes("similarity")) {
        const psi = 1 / Math.hypot(gains / (2 * n), 1);
        scores.push(["κ", `${gains}/${2 * n}`], ["ψ", psi.toFixed(3)]);
      }
      this.shadowRoot.querySelector(".pair").innerHTML =
        this.renderTable([[`<i>v</i>(${a}, ${b})`, v, "v"]]) + renderScores(scores);
    }
  }
  customElements.define("rhsac-live", LiveFigure);
}
