// The forms. Each change asks the server for the whole report, and shows it below.

const PAUSE = 200; // milliseconds without a key before asking
const report = document.getElementById("report");
const outcome = document.getElementById("outcome");
const forms = Object.fromEntries(all(document, "form").map((form) => [form.id, form]));
const picker = forms.file.querySelector("input[type=file]");
let asking = new AbortController();
let saved = "";
let lastPrintout = "";
let lastFileName = "";
let pause;

const currentForm = () => forms[document.querySelector("#ways :checked").value];

function clearMistakes() {
  all(document, ".mistake").forEach((each) => each.remove());
  for (const each of all(document, "form [aria-invalid]")) {
    each.removeAttribute("aria-invalid");
    each.removeAttribute("aria-describedby");
  }
}

/** Beside the field that it is about, or else beside the form's main one. */
function showMistake(form, { field, message }) {
  const input = all(form, "[name]").find((each) => each.name === field);
  const note = element("small", message, { className: "mistake", id: "mistake" });
  note.setAttribute("role", "alert");
  (input?.closest(".field") ?? form.querySelector("[data-main]")).append(note);
  input?.setAttribute("aria-invalid", true);
  input?.setAttribute("aria-describedby", note.id);
  input?.closest("details")?.setAttribute("open", "");
}

/** A report is never left beside numbers that it does not belong to. */
function showReport(html) {
  const open = all(report, "details").map((each) => each.open);
  const page = new DOMParser().parseFromString(html, "text/html");
  saved = html;
  outcome.hidden = !html;
  report.replaceChildren(...all(page, "header > p, main > *"));
  all(report, "details").forEach((each, at) => (each.open = open[at] ?? each.open));
  mount(report);
}

/** The server's answer, or null after showing what was wrong. */
async function ask(form, path, body, signal) {
  const fields = new URLSearchParams(new FormData(form));
  if (form === forms.file) fields.set("name", picker.files[0].name);
  let mistake = { message: "Fourfold does not answer. Is fourfold serve still running, and the file unchanged?" };
  try {
    const response = await fetch(`/${path}?${fields}`, { method: "POST", body, signal });
    if (response.ok) return await response.text();
    if (response.status < 500) mistake = await response.json();
    else mistake.message = "Fourfold failed on this input. The window that runs fourfold serve says why.";
  } catch {
    // The first message stands.
  }
  if (!signal.aborted) showMistake(form, mistake);
  return null;
}

/** Choices that the file still has a column for are kept, so that a corrected file gives the same report. */
function listColumns({ columns, patterns, found }) {
  const before = new FormData(forms.file);
  const isNew = !before.get("actual") || !columns.includes(before.get("actual"));
  for (const select of all(forms.file, ".column")) {
    const option = (value, text = value) => element("option", text, { value });
    const several = select.name === "score" ? patterns.map((each) => option(each, `${each} (one for each class)`)) : [];
    const denial = select.dataset.denial ? [option("none", select.dataset.denial)] : [];
    select.replaceChildren(option("", select.name === "actual" ? "Choose" : "None"), ...denial, ...columns.map((each) => option(each)), ...several);
    const chosen = before.get(select.name);
    const fits = !isNew && [...select.options].some((each) => each.value === chosen);
    select.value = fits ? chosen : (found[select.name] ?? "");
  }
  const boxes = columns.map((value) => {
    const label = element("label", value);
    label.prepend(element("input", "", { type: "checkbox", name: "show", value, checked: before.getAll("show").includes(value) }));
    return label;
  });
  forms.file.querySelector(".embed div").replaceChildren(...boxes);
}

async function reportOnFile(form, signal) {
  const [file, chosen] = [picker.files[0], form.querySelector(".chosen")];
  if (!file) return null;
  if (file.size > Number(picker.dataset.most)) return showMistake(form, { message: picker.dataset.tooLarge });
  if (chosen.hidden) {
    const listed = await ask(form, "columns", file, signal);
    if (!listed) return null;
    listColumns(JSON.parse(listed));
    chosen.hidden = false;
  }
  const { actual, predicted, score } = form.elements;
  if (!actual.value) return showMistake(form, { field: "actual", message: "Choose the column that holds the truth." });
  if (predicted.value || score.value) return ask(form, "file", file, signal);
  return showMistake(form, { field: "predicted", message: "Choose a predicted class, a score, or both." });
}

async function refresh() {
  const form = currentForm();
  const pasted = form.querySelector(".pasted")?.value;
  const { signal } = asking;
  clearMistakes();
  let html = null;
  if (form === forms.file) html = await reportOnFile(form, signal);
  else if (pasted?.trim() !== "") html = await ask(form, form.id, pasted, signal);
  if (signal.aborted) return;
  nameOptionsInUse(form);
  showReport(html ?? "");
  report.setAttribute("aria-busy", false);
}

/** An option that is folded away still applies, so its heading names it. */
function nameOptionsInUse(form) {
  const used = all(form, "details [name]").filter((input) => input.value.trim());
  const names = used.map((input) => input.closest(".field").querySelector("span").textContent);
  for (const each of all(form, ".in-use")) each.textContent = names.length ? ` (in use: ${names.join("; ")})` : "";
}

/** What was chosen for one printout or file would give the next one the wrong classes, or turn it round. */
function clearOptions(form) {
  for (const input of all(form, "[name]:is(input, select, textarea)")) {
    if (input.type === "checkbox") input.checked = false;
    else input.value = "";
  }
}

/** Whether an edit took out more than one number, as pasting over a matrix does and mending a cell does not. */
function replaces(before, after) {
  let [start, end] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && before[start] === after[start]) start++;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return after.trim() ? /\d[^\d.]+\d/.test(before.slice(start, before.length - end)) : before.trim() !== "";
}

function fileChosen() {
  const name = picker.files[0]?.name ?? "";
  if (lastFileName && name !== lastFileName) clearOptions(forms.file);
  lastFileName = name;
  forms.file.querySelector(".chosen").hidden = true;
}

function changed() {
  nameOptionsInUse(currentForm());
  asking.abort();
  asking = new AbortController();
  report.setAttribute("aria-busy", true);
  clearTimeout(pause);
  pause = setTimeout(refresh, PAUSE);
}

/** What was typed stays when the table grows or shrinks. Only the first table has example counts. */
function drawTable(onDiagonal = "0") {
  const table = forms.table.querySelector("table");
  const places = [...Array(Number(forms.table.elements.size.value)).keys()];
  const typed = new FormData(forms.table);
  const input = (name, usual, label) => {
    const made = element("input", "", { name, value: typed.get(name) ?? usual });
    made.setAttribute("aria-label", label);
    return made;
  };
  table.tHead.replaceChildren();
  table.tHead.insertRow().append(element("td"), ...places.map(() => element("th", "", { scope: "col" })));
  table.tBodies[0].replaceChildren();
  for (const i of places) {
    const row = table.tBodies[0].insertRow();
    row.insertCell().append(input(`label-${i}`, String.fromCharCode(65 + i), `Name of class ${i + 1}`));
    for (const j of places) {
      const cell = input(`cell-${i}-${j}`, i === j ? onDiagonal : "0", `Actual class ${i + 1}, predicted class ${j + 1}`);
      cell.inputMode = "decimal";
      cell.className = i === j ? "right" : "wrong";
      row.insertCell().append(cell);
    }
  }
  nameColumns();
}

function nameColumns() {
  all(forms.table, "th").forEach((heading, at) => (heading.textContent = forms.table.elements[`label-${at}`].value));
}

for (const form of Object.values(forms)) {
  form.onsubmit = (event) => event.preventDefault();
  form.addEventListener("input", changed);
}
forms.table.addEventListener("input", ({ target }) => (target.name === "size" ? drawTable() : nameColumns()));
forms.file.addEventListener("input", ({ target }) => {
  // Another way to read the file means other columns.
  if (["sheet", "encoding"].includes(target.name)) forms.file.querySelector(".chosen").hidden = true;
});
picker.addEventListener("input", fileChosen);
// Choosing the same file again is reported as a cancellation, though its content may have been corrected.
picker.addEventListener("cancel", () => {
  fileChosen();
  changed();
});
forms.printout.querySelector(".pasted").addEventListener("input", ({ target }) => {
  if (replaces(lastPrintout, target.value)) clearOptions(forms.printout);
  lastPrintout = target.value;
});
document.getElementById("ways").onchange = () => {
  for (const form of Object.values(forms)) form.hidden = form !== currentForm();
  showReport("");
  changed();
};
document.getElementById("save").onclick = () => download("report.html", saved, "text/html");

drawTable("10");
changed();
