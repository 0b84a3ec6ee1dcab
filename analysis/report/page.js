"use strict";

// Whatever came from a user enters the document as text, never as markup.
function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// A browser would also break a line after the dash of an option.
function keepWordsWhole(code) {
  const parts = code.textContent.split(/( )/);
  const isShortOption = (part) => part.startsWith("-") && part.length < 28;
  code.replaceChildren(
    ...parts.map((part) => (isShortOption(part) ? element("span", part, "whole") : part)),
  );
}

function addCopyButton(box) {
  const code = box.querySelector("code");
  keepWordsWhole(code);
  const button = element("button", "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  box.append(button);
}

function numberText(number) {
  if (number === null) return "";
  return Math.abs(number) >= 1000 ? String(Math.round(number)) : number.toPrecision(4);
}

// Only one page of rows is in the document, so the number of trials hardly matters.
class TrialTable {
  static pageSize = 20;

  constructor(section, data) {
    this.data = data;
    this.find = (selector) => section.querySelector(selector);
    this.all = data.status.values.map((_, row) => row);
    this.numbers = { name: "trial", values: this.all };
    this.columns = [this.numbers, data.status, data.value, ...data.metrics, ...data.parameters];
    this.addHeadings();
    this.addFilter();
    this.find("#previous").onclick = () => this.show(this.first - TrialTable.pageSize);
    this.find("#next").onclick = () => this.show(this.first + TrialTable.pageSize);
    this.sortBy(data.value);
  }

  addHeadings() {
    for (const column of this.columns) {
      column.heading = element("th");
      column.heading.scope = "col";
      column.heading.append(element("button", column.name));
      column.heading.onclick = () => this.sortBy(column);
      this.find("thead tr").append(column.heading);
    }
  }

  addFilter() {
    const { labels, values } = this.data.status;
    const counts = labels.map(() => 0);
    for (const status of values) counts[status]++;
    const select = this.find("select");
    select.add(new Option("Every status", ""));
    labels.forEach((label, status) => {
      if (counts[status] > 0) select.add(new Option(`${label} (${counts[status]})`, label));
    });
    select.onchange = () => this.arrange();
    for (const link of document.querySelectorAll("a[data-status]")) {
      link.onclick = () => {
        select.value = link.dataset.status;
        this.arrange();
      };
    }
  }

  status(row) {
    return this.data.status.labels[this.data.status.values[row]];
  }

  sortBy(column) {
    this.sign = column === this.sorted ? -this.sign : 1;
    this.sorted?.heading.removeAttribute("aria-sort");
    this.sorted = column;
    column.heading.setAttribute("aria-sort", this.sign > 0 ? "ascending" : "descending");
    this.arrange();
  }

  // Rows without a value come last in both directions.
  arrange() {
    const wanted = this.find("select").value;
    const rows = wanted ? this.all.filter((row) => this.status(row) === wanted) : this.all;
    const { values } = this.sorted;
    const { sign } = this;
    this.rows = rows
      .filter((row) => values[row] !== null)
      .sort((left, right) => sign * (values[left] - values[right]))
      .concat(rows.filter((row) => values[row] === null));
    this.show(0);
  }

  show(first) {
    this.first = first;
    const shown = this.rows.slice(first, first + TrialTable.pageSize);
    this.find("tbody").replaceChildren(...shown.map((row) => this.line(row)));
    const [from, to, total] = [first + 1, first + shown.length, this.rows.length].map((count) =>
      count.toLocaleString("en"),
    );
    this.find("output").textContent = `${from}–${to} of ${total}`;
    this.find("#previous").disabled = first === 0;
    this.find("#next").disabled = first + shown.length === this.rows.length;
  }

  line(row) {
    const line = element("tr", "", row === this.chosen ? "chosen" : "");
    line.append(...this.columns.map((column) => this.cell(column, row)));
    line.onclick = () => {
      this.find(".chosen")?.classList.remove("chosen");
      line.classList.add("chosen");
      this.choose(row);
    };
    return line;
  }

  cell(column, row) {
    const value = column.values[row];
    const status = this.status(row);
    const cell = element("td");
    if (column === this.numbers) {
      for (const mark of ["winner", "default"]) {
        if (this.data[mark] === row) cell.append(element("span", mark, `badge ${mark}`));
      }
      cell.append(element("button", row + 1));
    } else if (column.labels) {
      cell.textContent = column.labels[value];
    } else {
      const isBound = column === this.data.value && value !== null && status !== "ok";
      cell.textContent = (isBound ? "≥ " : "") + numberText(value);
    }
    if (column === this.data.status && status !== "ok" && status !== "too_slow") {
      cell.className = "bad";
    }
    return cell;
  }

  choose(row) {
    this.chosen = row;
    const { causes, command, otherCommands, parameters } = this.data;
    const words = parameters.map((column) => column.words[column.values[row]]);
    const about = element("p");
    const cause = causes ? causes.labels[causes.values[row]] : "";
    about.append(element("b", `Trial ${row + 1}`), " ", element("samp", cause));
    const box = element("div", "", "copyable");
    box.append(element("code", [otherCommands[row] ?? command, ...words].join(" ")));
    addCopyButton(box);
    this.find("#chosen").replaceChildren(about, box);
    box.scrollIntoView({ block: "nearest" });
  }
}

document.querySelectorAll(".copyable").forEach(addCopyButton);
const trialData = document.getElementById("trial-data");
if (trialData) new TrialTable(trialData.parentElement, JSON.parse(trialData.textContent));
