import gzip

import pytest

from devtools.shared_files import get_data_file, load_prepared_table
from rhsac.data.remote.download import RemoteFile
from rhsac.pathways import mirbase, targets
from rhsac.pathways.enrichment import PathwayTest


@pytest.fixture(autouse=True)
def isolate_environment(monkeypatch, tmp_path):
    """Disable the network and hide local annotation files, unless a test requests them."""
    monkeypatch.setenv("RHSAC_OFFLINE", "1")
    monkeypatch.setenv("RHSAC_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("RHSAC_DATA", raising=False)


@pytest.fixture
def annotation(monkeypatch, isolate_environment):
    directory = get_data_file("annotation")
    monkeypatch.setenv("RHSAC_DATA", str(directory))
    return directory


@pytest.fixture
def array_names(annotation):
    """The names on a real array, from an old release of miRBase."""
    return load_prepared_table("blood")[0].columns


@pytest.fixture
def kegg(array_names):
    return PathwayTest(array_names)


@pytest.fixture
def install_annotation(monkeypatch, tmp_path, isolate_environment):
    """Install a tiny annotation; a hairpin is (number, chromosome, start, family, miRNAs)."""

    def install_files(hairpins, rows=()):
        gff, aliases, families = [], set(), []
        for number, chromosome, start, family, arms in hairpins:
            position, hairpin = f"{start}\t{start + 99}\t.\t+\t.", f"MI{number:07}"
            gff.append(f"{chromosome}\t.\tmiRNA_primary_transcript\t{position}\tAlias={hairpin}")
            families += [f"ID   {family}", f"MI   {hairpin}  hsa-mir-{number}"] if family else []
            for arm in arms:
                gff.append(
                    f"{chromosome}\t.\tmiRNA\t{position}\tAlias=MIMAT{arm:07};Name=hsa-miR-{arm}"
                )
                aliases.add(f"MIMAT{arm:07}\thsa-miR-{arm};")
        header = "miRNA,Species (miRNA),Target Gene,Species (Target Gene),Support Type"
        for module, constant, name, lines in [
            (mirbase, "POSITIONS", "made.gff3", gff),
            (mirbase, "ALIASES", "names.gz", aliases),
            (mirbase, "FAMILIES", "families.gz", families),
            (targets, "TARGETS", "targets.csv", [header, *rows]),
        ]:
            text = "\n".join(lines).encode()
            (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith("gz") else text)
            monkeypatch.setattr(module, constant, RemoteFile(name, "http://127.0.0.1/"))
        monkeypatch.setenv("RHSAC_DATA", str(tmp_path))

    return install_files
