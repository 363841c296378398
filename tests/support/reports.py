"""Queries on a parsed HTML report."""


def get_figure_ids(document):
    return set(document.xpath("//figure[img or svg]/@id"))


def get_table_rows(document, caption):
    """Return the rows, keyed by heading, of the one table whose caption starts with `caption`."""
    (table,) = document.xpath("//figure[starts-with(figcaption, $c)]//table", c=caption)
    headings, *rows = ([cell.text_content() for cell in row] for row in table.iter("tr"))
    return [dict(zip(headings, row, strict=True)) for row in rows]
