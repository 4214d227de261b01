"""From a scan to labels and a report.

`analysis.analyse` is the whole pipeline. `report` defines its result, which `measurements` and
`lesions` compute from any labels; `plausibility` refuses what is no liver; `series_choice` picks
the series to analyse. A model of another organ gets the same report, less what is the liver's.
`methods` chooses between Viscera's own segmentation and the thesis's, which is in `cascade`.
"""
