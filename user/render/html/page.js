// SPDX-License-Identifier: GPL-2.0
"use strict";

// Marks the heading's column as the sorted one. Returns 1 for rising order and -1 for falling.
function turnHeading(heading) {
	const first = heading.classList.contains("number") ? "descending" : "ascending";
	const second = first === "ascending" ? "descending" : "ascending";
	const order = heading.getAttribute("aria-sort") === first ? second : first;

	for (const other of heading.parentElement.cells)
		other.removeAttribute("aria-sort");
	heading.setAttribute("aria-sort", order);
	return order === "ascending" ? 1 : -1;
}

function compareKeys(a, b) {
	return (a > b) - (a < b);
}

document.addEventListener("click", event => {
	const heading = event.target.closest("table.sortable th");

	if (!heading)
		return;
	const body = heading.closest("table").tBodies[0];
	const sign = turnHeading(heading);
	const numbers = heading.classList.contains("number");
	const key = cell => numbers ? Number(cell?.dataset.value ?? -Infinity) : cell?.textContent;
	const rows = [...body.rows].map(row => [key(row.cells[heading.cellIndex]), row]);

	for (const [, row] of rows.sort((a, b) => sign * compareKeys(a[0], b[0])))
		body.append(row);
});
