// SPDX-License-Identifier: GPL-2.0
// A distribution of cycles as a bar chart, with its spikes coloured and labelled.
"use strict";

const PLOT = { width: 600, left: 40, right: 592, top: 34, bottom: 176, height: 210 };
const MAX_BARS = 56;
const LETTER_WIDTH = 6.8;

function percent(share) {
	return share > 0 && share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

function shape(tag, attributes, ...children) {
	const node = document.createElementNS("http://www.w3.org/2000/svg", tag);

	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, value);
	node.append(...children);
	return node;
}

// A bar a cycle where they fit; otherwise bars that widen with the value. None straddles a spike's start.
function barEdges(item) {
	const first = Math.max(1, item.histogram[0][0] - 2);
	const last = Math.max(item.histogram.at(-1)[0] + 2, first + 15);
	const edges = new Set([item.histogram[0][0], ...item.spikes.map(spike => spike.low)]);

	for (let edge = first, left = MAX_BARS; edge <= last; left--) {
		edges.add(edge);
		edge = Math.max(edge + 1, Math.round(edge * ((last + 1) / edge) ** (1 / left)));
	}
	return [...edges].sort((a, b) => a - b).concat(last + 1);
}

function barsOf(item) {
	const edges = barEdges(item);
	const width = (PLOT.right - PLOT.left) / (edges.length - 1);
	const bars = edges.slice(1).map((next, i) => ({
		low: edges[i], high: next - 1, x: PLOT.left + (i + 0.5) * width, width,
		trips: 0, occurrence: 0, cost: 0,
		spike: item.spikes.find(spike => spike.low <= edges[i] && edges[i] <= spike.high),
	}));
	let at = 0;

	for (const [cycles, count] of item.histogram) {
		while (bars[at].high < cycles)
			at++;
		bars[at].trips += count;
		bars[at].occurrence += count / item.count;
		bars[at].cost += cycles * count / item.cycles;
	}
	return bars;
}

// Places labels in the order given, and leaves out one that finds no room.
function labeller(svg) {
	const taken = [];

	return (label, x, heights, className) => {
		const half = label.length * LETTER_WIDTH / 2 + 4;
		const middle = Math.min(Math.max(x, PLOT.left + half - 10), PLOT.width - half);
		const y = heights.find(y => !taken.some(other =>
			Math.abs(other.y - y) < 13 && Math.abs(other.middle - middle) < other.half + half));

		if (y === undefined)
			return;
		taken.push({ middle, y, half });
		svg.append(shape("text", { class: `middle ${className}`, x: middle, y }, label));
	};
}

function drawGrid(svg, largest) {
	const step = [0.01, 0.02, 0.05, 0.1, 0.2, 0.25].find(step => largest <= 4 * step) ?? 0.25;
	const lines = Math.ceil(largest / step - 1e-9);
	const heightOf = share => PLOT.bottom - (PLOT.bottom - PLOT.top) * share / (lines * step);

	for (let i = 0; i <= lines; i++) {
		const y = heightOf(i * step);

		svg.append(shape("path", { class: "grid", d: `M${PLOT.left} ${y}H${PLOT.right}` }),
			shape("text", { class: "end", x: PLOT.left - 5, y: y + 4 },
				`${Math.round(100 * i * step)}%`));
	}
	return heightOf;
}

function drawBar(svg, bar, top, counted) {
	const range = bar.low === bar.high ? bar.low : `${bar.low} to ${bar.high}`;

	svg.append(shape("rect", {
		class: bar.spike?.cause ?? "baseline", x: bar.x - 0.44 * bar.width, y: top,
		width: 0.88 * bar.width, height: PLOT.bottom - top,
	}, shape("title", {}, `${range} cycles: ${bar.trips} ${counted} (${percent(bar.occurrence)}), ` +
		`${percent(bar.cost)} of the cost`)));
}

function drawLabels(svg, item, bars, measure) {
	const place = labeller(svg);

	for (const spike of [...item.spikes].sort((a, b) => b.cost - a.cost)) {
		const peak = bars.filter(bar => bar.spike === spike && bar.trips)
			.reduce((a, b) => b[measure] > a[measure] ? b : a);
		const label = `${spike.label} ${percent(spike[measure])}`;
		const reach = label.length * LETTER_WIDTH / 2;
		const clear = Math.min(...bars.filter(bar => Math.abs(bar.x - peak.x) <= reach)
			.map(bar => bar.top));
		const heights = [6, 20, 34, 48].map(lift => clear - lift).filter(y => y > 10);

		place(label, peak.x, heights, `label ${spike.cause}`);
		place(`${peak.low}`, peak.x, [PLOT.bottom + 15], "ink");
	}
	for (let i = 0; i < bars.length; i += Math.ceil(bars.length / 14))
		place(`${bars[i].low}`, bars[i].x, [PLOT.bottom + 15], "");
}

// @measure is "occurrence" or "cost".
function histogramFigure(item, title, measure, counted) {
	const figure = document.createElement("figure");
	const svg = shape("svg", { role: "img", viewBox: `0 0 ${PLOT.width} ${PLOT.height}` });

	figure.append(Object.assign(document.createElement("figcaption"), { textContent: title }), svg);
	if (!item.cycles)
		return figure;

	const bars = barsOf(item);
	const heightOf = drawGrid(svg, Math.max(...bars.map(bar => bar[measure])));
	const even = bars.every(bar => bar.low === bar.high);

	for (const bar of bars) {
		bar.top = bar.trips ? Math.min(heightOf(bar[measure]), PLOT.bottom - 1.5) : PLOT.bottom;
		if (bar.trips)
			drawBar(svg, bar, bar.top, counted);
	}
	drawLabels(svg, item, bars, measure);
	svg.append(shape("text", { class: "middle", x: PLOT.width / 2, y: PLOT.height - 3 },
		even ? "cycles" : "cycles (logarithmic)"));
	return figure;
}
