from nbformat import v4

from rhsac.sphinxext.extension import split_sections


def test_only_a_tagged_cell_is_split_at_its_headings():
    texts = ["opening", "## One", "a", "b", "## Two", "## Three"]
    outputs = [v4.new_output("display_data", {"text/markdown": text}) for text in texts]
    cell = v4.new_code_cell("page()", outputs=outputs)
    assert split_sections(cell) == [cell]
    cell.metadata.tags = ["sections"]
    parts = [
        len(part.outputs) if "outputs" in part else part.source for part in split_sections(cell)
    ]
    assert parts == [1, "## One", 2, "## Two", "## Three"]
