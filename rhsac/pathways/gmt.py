"""The GMT format for gene sets: on each line a name, a description, then gene symbols."""

import gzip
import re
import zipfile
from pathlib import Path

from rhsac.errors import InputError

#: Gene symbols by the name of a gene set, or by the accession of the miRNA that targets them.
type GeneSets = dict[str, frozenset[str]]


def normalize_symbol(gene: str) -> str:
    """Spell C9orf72 as C9ORF72. Other case is significant: HIV's tat is not the human TAT."""
    return gene.strip().replace("orf", "ORF")


def read_gmt(path: Path) -> GeneSets:
    """Read a plain, gzipped or zipped GMT file."""
    try:
        text = _decompress_file(path).decode("utf-8-sig")
    except (UnicodeDecodeError, zipfile.BadZipFile, gzip.BadGzipFile, EOFError) as error:
        raise InputError(f"{path.name} cannot be read as a GMT file in UTF-8: {error}") from None
    gene_sets: GeneSets = {}
    for line_number, line in enumerate(text.splitlines(), start=1):
        if not line.strip() or line.startswith("#"):
            continue
        # Spreadsheets quote a cell that contains a comma.
        name, *cells = (re.sub(r'^"(.*)"$', r"\1", cell.strip()) for cell in line.split("\t"))
        if len(cells) < 2 or not name:
            raise InputError(
                f"Line {line_number} of {path.name} is not GMT: it needs a name, a description and "
                "gene symbols, separated by tabs."
            )
        if name in gene_sets:
            raise InputError(f"{path.name} has two gene sets named {name!r}; rename one.")
        # Enrichr's files may put a weight after each gene, as in "TP53,1.0".
        symbols = (cell.split(",")[0] for cell in cells[1:] if cell)
        gene_sets[name] = frozenset(map(normalize_symbol, symbols))
    return gene_sets


def _decompress_file(path: Path) -> bytes:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
            if len(names) != 1:
                raise InputError(f"{path.name} holds {len(names)} files; it should hold one GMT.")
            return archive.read(names[0])
    return gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
