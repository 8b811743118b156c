const [form, shown, byName, byInvariant, byStatus] = ["filters", "shown", "by-name", "by-invariant", "by-status"].map(
  (id) => document.getElementById(id),
);
const rows = [...document.querySelectorAll(".matrix tbody tr")];

function matches(row) {
  const cells = byInvariant.value ? [row.cells[byInvariant.value]] : [...row.cells].slice(1);
  const wanted = byStatus.value ? [byStatus.value] : ["fail", "unverified", "review", "warn"];
  const narrowed = byInvariant.value || byStatus.value;
  const named = row.cells[0].textContent.toLowerCase().includes(byName.value.trim().toLowerCase());
  return named && (!narrowed || cells.some((cell) => wanted.includes(cell.className)));
}

function filter() {
  for (const row of rows) row.hidden = !matches(row);
  shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("pageshow", filter);
