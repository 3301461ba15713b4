// The matrix: counts or shares, zooming to other classes, and selecting a cell.

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function mountExplorer(root) {
  const { matrix: data, rows } = dataIn(root.querySelector(".matrix-data").content);
  const table = root.querySelector(".grid table");
  const body = [...table.tBodies[0].rows];
  const headings = all(table.tHead, "[data-class]");
  const buttons = body.map((row) => all(row, ".cell").map(asButton));
  const about = root.querySelector(".about");
  const showRows = mountRows(root.querySelector(".rows"), rows);
  const places = new Map(data.actual.map((actual, at) => [`${actual},${data.predicted[at]}`, at]));
  let columns = headings.map((heading) => Number(heading.dataset.class));
  let selected = "";

  /** The actual and the predicted class, from those of a row and a column; or the other way. */
  const turned = (row, column) => (data.isTurned ? [column, row] : [row, column]);

  function text(actual, predicted, mode) {
    const at = places.get(`${actual},${predicted}`);
    const empty = data.empty[mode];
    return at === undefined ? (empty[actual] ?? empty[0]) : data.texts[data.values[mode][at]];
  }

  const write = (cell, value) => (cell.querySelector("span").textContent = value ?? "");

  function name(heading, at) {
    write(heading, (data.short ?? data.names)[at]);
    heading.querySelector("span").title = data.names[at];
  }

  function draw() {
    const mode = root.querySelector(".grid input:checked").value;
    columns.forEach((at, j) => {
      name(headings[j], at);
      write(table.tFoot.rows[0].cells[j + 1], data.columnTotal[at]);
      if (data.precision) write(table.tFoot.rows[1].cells[j + 1], data.precision[at]);
    });
    body.forEach((row, i) => {
      const own = columns[i];
      name(row.cells[0], own);
      write(row.cells[columns.length + 1], data.rowTotal[own]);
      if (data.recall) write(row.cells[columns.length + 2], data.recall[own]);
      columns.forEach((column, j) => {
        const [actual, predicted] = turned(own, column);
        const [cell, key] = [row.cells[j + 1], `${actual},${predicted}`];
        write(cell, text(actual, predicted, mode));
        cell.dataset.shade = data.shade[places.get(key)] ?? 0;
        cell.style.setProperty("--shade", cell.dataset.shade);
        buttons[i][j].setAttribute("aria-pressed", key === selected);
      });
    });
  }

  /** These classes, then those most confused with them, then those most confused with any of those. */
  function zoom(wanted) {
    if (body.length === data.size) return;
    const chosen = new Set(wanted.filter((at) => at < data.size));
    const add = (at) => chosen.size < body.length && at < data.size && chosen.add(at);
    for (let before = 0; before < chosen.size && chosen.size < body.length; ) {
      const near = new Set(chosen);
      before = chosen.size;
      data.actual.forEach((actual, at) => {
        if (near.has(actual)) add(data.predicted[at]);
        else if (near.has(data.predicted[at])) add(actual);
      });
    }
    for (let at = 0; chosen.size < body.length; at++) add(at);
    columns = [...chosen, ...columns.slice(body.length)];
  }

  function select(actual, predicted) {
    selected = `${actual},${predicted}`;
    const [count, ofActual, ofPredicted, ofAll] = ["count", "actual", "predicted", "all"].map((mode) =>
      text(actual, predicted, mode),
    );
    const shares = `. That is ${ofActual} of this ${data.wholes.actual}, ${ofPredicted} of this ${data.wholes.predicted} and ${ofAll} of all`;
    const [from, to] = [actual, predicted].map((at) => element("bdi", data.names[at]));
    about.replaceChildren(`${data.axes[0]} `, from, `, ${data.axes[1]} `, to, ": ", element("b", count));
    about.append(places.has(selected) ? `${shares}.` : ".");
    if (rows && count !== "0" && !rows.sets[selected]) about.append(" None of its rows is embedded.");
    showRows(selected);
    draw();
  }

  function focus(button) {
    buttons.flat().forEach((each) => (each.tabIndex = each === button ? 0 : -1));
    button.focus({ preventScroll: true });
    button.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  // The grid is one stop for the Tab key, and arrows move inside it.
  buttons.forEach((row, i) =>
    row.forEach((button, j) => {
      button.tabIndex = i || j ? -1 : 0;
      button.onclick = () => {
        select(...turned(columns[i], columns[j]));
        focus(button);
      };
      button.onkeydown = (event) => {
        if (!(event.key in ARROWS)) return;
        event.preventDefault();
        const [down, across] = ARROWS[event.key];
        focus(buttons[i + down]?.[j + across] ?? button);
      };
    }),
  );

  for (const row of all(root, "tr[data-cell]")) {
    const [actual, predicted] = row.dataset.cell.split(",").map(Number);
    asButton(row.cells[0]);
    row.onclick = () => {
      zoom([actual, predicted]);
      select(actual, predicted);
      const [i, j] = turned(actual, predicted).map((at) => columns.indexOf(at));
      focus(buttons[i][j]);
    };
  }

  const find = root.querySelector(".find");
  if (find) {
    const names = data.names.slice(0, data.size);
    for (const value of names) find.list.append(element("option", "", { value }));
    find.oninput = () => {
      const wanted = find.value.trim().toLowerCase();
      const exact = names.indexOf(find.value);
      const at = exact >= 0 ? exact : names.findIndex((each) => each.toLowerCase().includes(wanted));
      find.setAttribute("aria-invalid", at < 0);
      if (at < 0) return announce("No class has that in its name.");
      if (!wanted) return;
      zoom([at]);
      select(at, at);
    };
  }
  root.querySelector(".grid fieldset").onchange = draw;
  draw();
}
