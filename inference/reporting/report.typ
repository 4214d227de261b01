// The layout of the report. `pdf.py` gives all of its content.
#let data = json(bytes(sys.inputs.content))
#let (accent, muted, alarm) = (rgb("#0f7a6d"), luma(95), rgb("#9a3412"))

#set document(title: data.title)
#set text(size: 10.5pt, lang: "en", number-width: "tabular")
#set page(
  paper: "a4",
  margin: (x: 18mm, top: 16mm, bottom: 20mm),
  footer: context text(8.5pt, muted)[
    #data.patient · #data.status #h(1fr) #counter(page).display("1 of 1", both: true)
  ],
)
#show heading: it => block(above: 16pt, below: 7pt, sticky: true, text(12pt, accent, it.body))

#let pairs(facts) = grid(
  columns: (auto, 1fr),
  column-gutter: 12pt,
  row-gutter: 6pt,
  ..facts.pairs().map(((name, value)) => (text(muted, name), value)).flatten(),
)
#let warn(sentences) = for sentence in sentences {
  block(width: 100%, inset: 6pt, spacing: 6pt, fill: rgb("#fff4e0"), text(alarm, sentence))
}

#text(accent, weight: "bold", data.title)
#h(1fr)
#text(if data.approved { accent } else { alarm }, weight: "bold", data.status)
#block(above: 9pt, below: 9pt, text(19pt, weight: "bold", data.patient))
#line(length: 100%, stroke: 0.6pt + accent)
#warn(data.warnings)

#grid(
  columns: (3fr, 2fr),
  column-gutter: 18pt,
  [= Study
    #pairs(data.facts)],
  [= Volumes
    #pairs(data.volumes)],
)

#if data.plan != none [
  = Resection plan
  #pairs(data.plan.facts)
  #warn(data.plan.warnings)
  #text(9pt, muted, data.plan.note)
]

#if data.lesions.len() > 0 [
  = Lesions
  #let (titles, ..rows) = data.lesions
  #table(
    columns: (auto,) * (titles.len() - 1) + (1fr,),
    stroke: (_, _) => (bottom: 0.4pt + luma(205)),
    inset: (left: 0pt, right: 16pt, y: 4pt),
    table.header(..titles.map(title => text(muted, title))),
    ..rows.flatten(),
  )
]

= Pictures
#grid(
  columns: (1fr,) * 3,
  gutter: 6pt,
  ..data.captions.enumerate().map(((number, caption)) => block(breakable: false, {
    image(str(number) + ".jpg", width: 100%, alt: caption)
    if data.oriented { place(horizon + left, dx: 3pt, text(8pt, white, weight: "bold")[R]) }
    block(above: 4pt, text(8.5pt, muted, caption))
  })),
)
#for (name, colour) in data.legend {
  box(circle(radius: 3pt, fill: rgb(..colour)))
  text(9pt)[ #name #h(8pt)]
}

= Notes
#set text(9pt)
#list(..data.remarks)
