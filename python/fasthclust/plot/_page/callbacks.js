// The callbacks of the interactive page. `page` holds the Bokeh models of layout.py and the packed data of content.py.
// Whatever the size of the table, Bokeh is only ever given about as much as there are pixels to show it.

const NAME_PITCH = 11  // pixels that a name needs along its axis
const WIDEST_PITCH = 36  // at which zooming stops
const CLICK_REACH = 14
const MOST_HITS = 200
const MOST_LISTED = 5000

async function unpack(text) {
  const bytes = Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))
  return new Uint8Array(await new Response(stream).arrayBuffer())
}

// ---- What is in view

const signed = (axis, position) => (axis.horizontal ? position : -position)
const xy = (axis, along, across) => (axis.horizontal ? [along, across] : [across, -along])
const entryAt = (axis, {x, y}) => Math.min(Math.max(Math.floor(axis.horizontal ? x : -y), 0), axis.ids.length - 1)

// The entries from `first` to before `stop` are in view, in `bins` of at least a pixel that start at `edges`.
function view(axis, plot) {
  const {start, end} = axis.parts.range
  const [low, high] = axis.horizontal ? [start, end] : [-end, -start]
  const pixels = Math.max(axis.horizontal ? plot.inner_width : plot.inner_height, 1)
  const first = Math.max(Math.floor(low), 0)
  const stop = Math.min(Math.ceil(high), axis.ids.length)
  const bins = Math.min(stop - first, Math.ceil(pixels * devicePixelRatio))
  const edges = Int32Array.from({length: bins + 1}, (_, bin) => first + Math.round((bin * (stop - first)) / bins))
  return {low, high, first, stop, bins, edges, pitch: pixels / (high - low)}
}

function show(axis, low, high) {
  axis.parts.range.setv(axis.horizontal ? {start: low, end: high} : {start: -high, end: -low})
}

// Shows the entries around a position at so many pixels each, as far as the ends allow.
function showAround(axis, middle, pitch) {
  const {plot} = axis.parts.names, count = axis.ids.length
  const span = Math.min(count, (axis.horizontal ? plot.inner_width : plot.inner_height) / pitch)
  const low = Math.min(Math.max(middle - span / 2, 0), count - span)
  show(axis, low, low + span)
}

// An axis whose entries are wide enough stays where it is, while the other one may zoom on.
function limitZoom(axis) {
  const {low, high, pitch} = view(axis, axis.parts.names.plot)
  const isTooNear = pitch > 1.001 * WIDEST_PITCH && high - low < axis.ids.length - 1e-6
  if (!isTooNear) axis.last = {middle: (low + high) / 2, pitch}
  else showAround(axis, axis.last?.pitch > 0.999 * WIDEST_PITCH ? axis.last.middle : (low + high) / 2, WIDEST_PITCH)
}

function fill(source, rows) {
  const columns = Object.keys(source.data)
  source.data = Object.fromEntries(columns.map((column) => [column, rows.map((row) => row[column])]))
}

function write(source, texts) {
  fill(source, texts.map(([[x, y], text, color]) => ({x, y, text, color})))
}

const rgba = ([red, green, blue]) => (255 << 24) | (blue << 16) | (green << 8) | red

function paint(source, pixels, shape, [x, y, dw, dh]) {
  const image = new source.data.image[0].constructor(pixels, shape)
  source.data = {image: [image], x: [x], y: [y], dw: [dw], dh: [dh]}
}

// ---- Drawing

// Each pixel shows the mean shade of its cells, as in print.
function drawCells(table) {
  const {rows, columns, shadeOfCell, palette, parts} = table
  const down = view(rows, parts.plot), across = view(columns, parts.plot)
  const width = columns.ids.length, missing = palette.length - 1
  const pixels = new Uint32Array(down.bins * across.bins)
  const sums = new Float64Array(width), counts = new Int32Array(width)
  for (let y = 0; y < down.bins; y++) {
    sums.fill(0, across.first, across.stop)
    counts.fill(0, across.first, across.stop)
    for (let row = down.edges[y]; row < down.edges[y + 1]; row++) {
      for (let column = across.first, start = row * width; column < across.stop; column++) {
        const shade = shadeOfCell[start + column]
        if (shade !== missing) {
          sums[column] += shade
          counts[column]++
        }
      }
    }
    for (let x = 0; x < across.bins; x++) {
      let sum = 0, count = 0
      for (let column = across.edges[x]; column < across.edges[x + 1]; column++) {
        sum += sums[column]
        count += counts[column]
      }
      pixels[y * across.bins + x] = palette[count ? Math.round(sum / count) : missing]
    }
  }
  const box = [across.first, -down.first, across.stop - across.first, down.stop - down.first]
  paint(parts.image, pixels, [down.bins, across.bins], box)

  const texts = []
  for (const [cell, text] of down.pitch >= NAME_PITCH ? Object.entries(table.texts) : []) {
    const [red, green, blue] = table.colors[shadeOfCell[cell]]
    const color = 0.299 * red + 0.587 * green + 0.114 * blue > 128 ? "black" : "white"
    if (6 * text.length < across.pitch) texts.push([[(cell % width) + 0.5, -Math.floor(cell / width) - 0.5], text, color])
  }
  write(parts.texts, texts)
}

function drawStrips(axis, {plot, image}) {
  const {first, stop, bins, edges} = view(axis, plot)
  const count = axis.strips.length, pixels = new Uint32Array(bins * count)
  axis.strips.forEach(({colors, codes}, strip) => {
    for (let bin = 0; bin < bins; bin++) {
      const own = codes.slice(edges[bin], edges[bin + 1])
      const mean = [0, 1, 2].map((part) => own.reduce((sum, code) => sum + colors[code][part], 0) / own.length)
      pixels[axis.horizontal ? strip * bins + bin : bin * count + strip] = rgba(mean)
    }
  })
  if (axis.horizontal) paint(image, pixels, [count, bins], [first, 0, stop - first, count])
  else paint(image, pixels, [bins, count], [0, -first, count, stop - first])
}

function drawChart(axis, {values}, {plot, source, color}) {
  const {bins, edges, pitch} = view(axis, plot)
  const quads = [], inset = pitch > 3 ? 0.1 : 0
  for (let bin = 0; bin < bins; bin++) {
    const [start, end] = [edges[bin], edges[bin + 1]]
    const means = values.map((column) => {
      const own = column.slice(start, end).filter((value) => value !== null)
      return own.reduce((sum, value) => sum + value, 0) / own.length
    })
    const add = (margin, low, high, shade) => {
      const [[left, bottom], [right, top]] = [xy(axis, start + margin, low), xy(axis, end - margin, high)]
      quads.push({left, right, bottom, top, color: shade})
    }
    if (means.length === 1) {
      add(inset, 0, means[0], color)
    } else {
      const line = (means[4] - means[0]) / 60
      add(pitch > 3 ? 0.5 - 0.5 / pitch : 0, means[0], means[4], "#aab3bd")
      add(inset, means[1], means[3], color)
      add(inset, means[2] - line, means[2] + line, "white")
    }
  }
  fill(source, quads)
}

// For each node, the height at which its lowest leaf ends. That differs among leaves that hang.
function lowestLeaves({children, height}, leaves) {
  const ends = height.slice(0, leaves)
  for (let row = 0; row < children.length; row += 2) ends.push(Math.min(ends[children[row]], ends[children[row + 1]]))
  return ends
}

// The forks in view that span a pixel or two. The heights are scaled to those whose two branches are both in view.
// Beside a heatmap, the leaves end just below the lowest fork, as in print.
function drawTree(axis, {plot, heights, source}) {
  const {low, high, pitch} = view(axis, plot)
  const {children, position, height, begin, size, color, colors, ceiling, trim} = axis.tree
  const leaves = axis.ids.length, isWide = (node) => node >= leaves && size[node] * pitch >= 2.5
  const forks = []
  let top = axis.tree.floor, lowest = ceiling
  for (let row = 0; row < children.length / 2; row++) {
    const node = leaves + row, meeting = begin[children[2 * row + 1]]
    if (begin[node] >= high || begin[node] + size[node] <= low) continue
    if (isWide(node)) {
      forks.push(node)
      lowest = Math.min(lowest, height[node])
    }
    if (low < meeting && meeting < high) top = Math.max(top, height[node])
  }
  if (top === axis.tree.floor) top = ceiling
  const floor = trim && lowest < top ? lowest - 0.12 * (top - lowest) : axis.tree.floor
  top += 0.03 * (top - floor)
  heights.setv(axis.horizontal !== axis.mirrored ? {start: floor, end: top} : {start: top, end: floor})
  const depth = (axis.horizontal ? plot.inner_height : plot.inner_width) / (top - floor)

  const ends = (axis.ends ??= lowestLeaves(axis.tree, leaves))
  const end = (node) => (isWide(node) ? height[node] : Math.max(ends[node], floor))
  const lines = new Map()  // by their pixels, since many may coincide
  const add = (node, p0, h0, p1, h1) => {
    if (Math.max(p0, p1) < low || Math.min(p0, p1) > high) return
    const [[x0, y0], [x1, y1]] = [xy(axis, Math.max(p0, low), h0), xy(axis, Math.min(p1, high), h1)]
    const alpha = Math.min(0.15 + (size[node] * pitch) / 4, 1)
    const key = `${Math.round(p0 * pitch)} ${Math.round(p1 * pitch)} ${Math.round(h1 * depth)}`
    lines.set(key, {x0, y0, x1, y1, color: colors[color[node]], alpha})
  }
  for (const node of forks) {
    const pair = children.slice(2 * (node - leaves), 2 * (node - leaves) + 2)
    for (const child of pair) add(child, position[child], end(child), position[child], height[node])
    add(node, position[pair[0]], height[node], position[pair[1]], height[node])
  }
  fill(source, [...lines.values()])
  axis.drawn = {forks, pitch, depth}
}

// All names if there is room. Otherwise those that were found or chosen, as far as they stay apart.
function drawNames(axis, {plot, source, accent, ink}) {
  const {first, stop, pitch} = view(axis, plot)
  const entries = []
  if (pitch >= NAME_PITCH) {
    for (let entry = first; entry < stop; entry++) entries.push(entry)
  } else {
    for (const entry of [...axis.hits, ...axis.chosen]) {
      const isFree = entries.every((other) => Math.abs(other - entry) * pitch >= NAME_PITCH)
      if (first <= entry && entry < stop && isFree) entries.push(entry)
    }
  }
  const color = (entry) => (axis.hits.includes(entry) ? accent : ink)
  const edge = axis.horizontal !== axis.mirrored ? 0.98 : 0.02
  write(source, entries.map((entry) => [xy(axis, entry + 0.5, edge), axis.names[entry], color(entry)]))
}

function drawTitles(axis, {plot, source}) {
  const {low, high, pitch} = view(axis, plot)
  const texts = []
  axis.titles.forEach(([text, color], slice) => {
    const start = Math.max(axis.bounds[slice], low), end = Math.min(axis.bounds[slice + 1], high)
    const letters = Math.floor(((end - start) * pitch) / 7)
    const short = letters >= text.length ? text : letters > 2 ? `${text.slice(0, letters - 1)}…` : ""
    texts.push([xy(axis, (start + end) / 2, 0.5), short, color])
  })
  write(source, texts)
}

function drawAxis(axis) {
  const {tree, strips, names, titles, charts} = axis.parts
  if (tree) drawTree(axis, tree)
  if (strips) drawStrips(axis, strips)
  if (titles) drawTitles(axis, titles)
  charts.forEach((parts, chart) => drawChart(axis, axis.charts[chart], parts))
  drawNames(axis, names)
}

// ---- Hovering

const plain = (value, digits) => String(Number(value.toPrecision(digits)))

function describeEntry(axis, entry) {
  const [id, name] = [axis.ids[entry], axis.names[entry]]
  const middle = ({values}) => values[values.length >> 1][entry]
  return [
    name === id ? id : `${name} (${id})`,
    ...axis.strips.map(({texts, which}) => texts[which[entry]]),
    ...axis.charts.map((chart) => `${chart.values.length > 1 ? "median " : ""}${middle(chart) ?? "missing"}`),
    axis.titles[axis.bounds.findLastIndex((bound) => bound <= entry)]?.[0],
  ]
}

// A value that was rounded for storage is given to the first digit in which neighbouring levels differ.
function describeCell({rows, columns, bytes, levels, is_exact, texts}, point) {
  const cell = entryAt(rows, point) * columns.ids.length + entryAt(columns, point)
  const level = bytes[cell] | (bytes[bytes.length / 2 + cell] << 8), value = levels[level]
  if (value === undefined) return "missing"
  const note = texts[cell] === undefined ? "" : ` (${texts[cell]})`
  if (is_exact) return (Number.isInteger(value) ? value : plain(value, 6)) + note
  const unit = 10 ** Math.round(Math.log10(Math.abs(value - levels[level ? level - 1 : 1])))
  return `≈ ${plain(Math.round(value / unit) * unit, 12)}${note}`
}

// ---- Searching and selecting

// Words are separated by commas. A word finds the names that equal it or, if there are none, those that contain it.
function search(axes, query) {
  const words = [query, ...query.split(/[,;]/)].map((word) => word.trim().toLowerCase()).filter(Boolean)
  const matching = (test) => axes.flatMap((axis) => {
    axis.keys ??= axis.ids.map((id, entry) => [id.toLowerCase(), axis.names[entry].toLowerCase()])
    return axis.keys.flatMap((keys, entry) => (keys.some(test) ? [[axis, entry]] : []))
  })
  const hits = [...new Set(words)].flatMap((word) => {
    const equal = matching((key) => key === word)
    return equal.length ? equal : matching((key) => key.includes(word))
  })
  for (const axis of axes) {
    axis.hits = hits.filter(([owner]) => owner === axis).slice(0, MOST_HITS).map(([, entry]) => entry)
    fill(axis.parts.hits, axis.hits.map((entry) => ({at: signed(axis, entry + 0.5)})))
  }
  return hits
}

// The node whose bar, or whose stem, is nearest to a click.
function nodeAt(axis, {x, y}) {
  const [along, across] = axis.horizontal ? [x, y] : [-y, x]
  const {children, position, height} = axis.tree, {forks, pitch, depth} = axis.drawn
  const beyond = (value, a, b) => Math.max(Math.min(a, b) - value, value - Math.max(a, b), 0)
  let nearest = null, least = CLICK_REACH
  const offer = (node, p0, p1, h0, h1) => {
    const distance = Math.hypot(beyond(along, p0, p1) * pitch, beyond(across, h0, h1) * depth)
    if (distance <= least) [nearest, least] = [node, distance]
  }
  for (const node of forks) {
    const row = node - axis.ids.length, pair = children.slice(2 * row, 2 * row + 2)
    for (const child of pair) offer(child, position[child], position[child], height[child], height[node])
    offer(node, position[pair[0]], position[pair[1]], height[node], height[node])
  }
  return nearest
}

function select(axes, axis, node) {
  const {status, members, copy, download} = page.controls
  for (const each of axes) fill(each.parts.selection, [])
  members.visible = copy.visible = download.visible = node !== null
  if (node === null) {
    status.text = "Click a branch to select it."
    return ""
  }
  const begin = axis.tree.begin[node], size = axis.tree.size[node], note = axis.tree.notes[node - axis.ids.length]
  fill(axis.parts.selection, [{low: signed(axis, begin), high: signed(axis, begin + size)}])
  const noun = size === 1 ? axis.noun : `${axis.noun.replace(/f$/, "ve")}s`
  status.text = `${size.toLocaleString("en")} ${noun} selected${note === undefined ? "" : ` (${note})`}`
  const ids = axis.ids.slice(begin, begin + size)
  members.value = ids.slice(0, MOST_LISTED).join("\n") + (size > MOST_LISTED ? "\n…" : "")
  return `${ids.join("\n")}\n`
}

// ---- Wiring

async function start() {
  const [description, ...cells] = await Promise.all(page.packed.map(unpack))
  const content = JSON.parse(new TextDecoder().decode(description))
  const axes = content.axes.map((axis, index) => ({...axis, parts: page.axes[index], hits: []}))
  const tables = content.tables.map((table, index) => {
    const bytes = cells[index], count = bytes.length / 2
    const shades = Uint16Array.from([...table.shades, table.colors.length - 1]), shadeOfCell = new Uint16Array(count)
    for (let cell = 0; cell < count; cell++) shadeOfCell[cell] = shades[bytes[cell] | (bytes[count + cell] << 8)]
    const palette = Uint32Array.from(table.colors, rgba)
    return {...table, bytes, shadeOfCell, palette, rows: axes[0], columns: axes[index + 1], parts: page.tables[index]}
  })

  const stale = new Set()
  const redraw = (axis) => {
    if (stale.size === 0) {
      requestAnimationFrame(() => {
        const moved = [...stale]
        stale.clear()
        moved.forEach(drawAxis)
        tables.filter(({rows, columns}) => moved.includes(rows) || moved.includes(columns)).forEach(drawCells)
      })
    }
    stale.add(axis)
  }
  const describe = (key, point) => {
    const [kind, index, line] = key.split("_"), axis = axes[index]
    return kind === "cell" ? describeCell(tables[index - 1], point) : describeEntry(axis, entryAt(axis, point))[line]
  }
  const on = (model, event, action) => model.on_event(event, action)

  let selected = "", hits = [], next = 0
  for (const axis of axes) {
    const {range, names, tree, strips, charts} = axis.parts
    range.on_change([range.properties.start, range.properties.end], () => {
      limitZoom(axis)
      redraw(axis)
    })
    for (const {plot} of [names, tree].filter(Boolean)) {
      plot.on_change([plot.properties.inner_width, plot.properties.inner_height], () => redraw(axis))
    }
    for (const {plot} of [strips, ...charts, ...page.tables].filter(Boolean)) plot.describe = describe
    if (tree) on(tree.plot, "tap", (click) => (selected = select(axes, axis, nodeAt(axis, click))))
    redraw(axis)
  }

  const {search: box, found, reset, copy, download, status} = page.controls
  box.on_change(box.properties.value_input, () => {
    ;[hits, next] = [search(axes, box.value_input), 0]
    found.text = box.value_input.trim() && `${hits.length.toLocaleString("en")} found`
    axes.forEach(redraw)
  })
  on(box, "value_submit", () => {
    if (hits.length === 0) return
    const [axis, entry] = hits[next]
    found.text = `${next + 1} of ${hits.length.toLocaleString("en")}: ${axis.names[entry]}`
    next = (next + 1) % hits.length
    showAround(axis, entry + 0.5, 1.5 * NAME_PITCH)
  })
  on(reset, "button_click", () => axes.forEach((axis) => show(axis, 0, axis.ids.length)))
  on(copy, "button_click", async () => {
    try {
      await navigator.clipboard.writeText(selected)
      status.text = "Copied."
    } catch {
      status.text = "The browser does not allow copying here. Download the list instead."
    }
  })
  on(download, "button_click", () => {
    const href = URL.createObjectURL(new Blob([selected], {type: "text/plain"}))
    Object.assign(document.createElement("a"), {href, download: "selection.txt"}).click()
    URL.revokeObjectURL(href)
  })
}

return start()
