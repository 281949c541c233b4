# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Analyse your own study
#
# You have a spreadsheet or a GEO accession, and two or more kinds of sample. Can their miRNAs tell
# them apart, how well, and with how few? Four commands take you from the file to a validated test.
#
# | Command | What it does |
# |---|---|
# | `rhsac inspect SOURCE` | says what the source holds, and prints the next command |
# | `rhsac analyze SOURCE --label FIELD --out DIR` | writes `DIR/report.html` and a model |
# | `rhsac validate DIR SOURCE --label FIELD --out DIR2` | tests that model in another cohort |
# | `rhsac predict DIR SOURCE` | classifies new samples |
#
# ## 1. Look at the file
#
# To show the steps we save two simulated cohorts as spreadsheets. On this page `run_command` stands in for
# the terminal.

# %% tags=["hide-input"]
import contextlib
import io
import shlex
import tempfile
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd

import rhsac
from rhsac.claims.phrases import format_study_link
from rhsac.cli import main
from rhsac.display import escape_markdown, say, table
from rhsac.publish import results

scratch = tempfile.TemporaryDirectory()
directory = Path(scratch.name)


def run_command(command):
    """Run a command in the temporary directory, as a terminal would."""
    printed, hide_progress = io.StringIO(), contextlib.redirect_stderr(io.StringIO())
    with contextlib.chdir(directory), contextlib.redirect_stdout(printed), hide_progress:
        assert main(shlex.split(command)[1:]) == 0
    for line in printed.getvalue().replace(f"{directory.resolve().as_uri()}/", "").splitlines():
        print(textwrap.fill(line, 88, subsequent_indent="  "))


random = np.random.RandomState(0)
population = rhsac.simulate(140, 200)
names = pd.Index([f"S{number + 1}" for number in range(140)], name="sample")
order = random.permutation(140)
values, classes = population.X.iloc[order].set_axis(names), population.y.iloc[order].set_axis(names)
values[:80].round(2).T.rename_axis("miRNA").to_csv(directory / "values.csv")
sheet = pd.DataFrame({"class": classes, "plate": np.arange(140) % 2 + 1})
sheet[:80].to_csv(directory / "samples.csv")
# The second cohort is measured on another platform, where each miRNA reads higher or lower.
second_cohort = values[80:] + random.normal(0, 1, 200)
sheet[80:][["class"]].join(second_cohort.round(2)).to_csv(directory / "other.csv")

# %%
run_command("rhsac inspect values.csv --sheet blank.csv")

# %% [markdown]
# Check the shape and the scale first. Then fill in the blank sheet with each sample's class, and save
# it as `samples.csv`. Add all that you know: patient, plate, date, age. The analysis can allow only
# for what it is told. The sheet is joined to the table by name, so its order does not matter.
#
# When something cannot be told from the file, `rhsac` stops and asks.
#
# | If | Add |
# |---|---|
# | the class is in the names, as in N1 and T1 | `--label names` |
# | N1 and T1, or A_rep1 and A_rep2, are one patient | `--groups names`; if they are not, `--independent` |
# | the values could be Ct or log intensities | `--scale ct` or `--scale log` |
# | your qPCR has reference assays | `--reference miR-16 miR-93` |
# | you want only some of the classes | `--classes Basal "Lum A"` |
# | a workbook has several sheets | `--worksheet Data` |
# | a GEO series keeps its values in a supplementary file | that file as the source, and `--samples` with the accession |
#
# {doc}`/book/reference/input` gives the formats and how each scale is prepared, and
# {doc}`/book/reference/cli` every option.
#
# ## 2. Analyse it

# %%
run_command("""rhsac analyze values.csv --samples samples.csv --label class
       --panel 5 --out report""")

# %% [markdown]
# Open `report/report.html`. It is one file, which you can send to a colleague. Read it from the top.
#
# 1. **The verdict** is one of four: *found*; *cannot be told from* something technical, which is
#    named; *nothing found*; or *too small to show*. Only the first is a finding.
#    {doc}`/notebooks/theory/13_traps` shows why.
# 2. **The accuracy** comes from samples that the model had not seen. Quote the
#    {term}`balanced error` or the {term}`AUC`, with its interval.
# 3. **The miRNAs** come with how often each was chosen. One that is seldom chosen is weak evidence
#    by itself.
#
# Without `--panel`, the model is made of {doc}`clusters </notebooks/theory/12_compact>`, and the
# report tests their pathways. With it, the model is a {term}`panel`, whose formula fits in one cell of a
# spreadsheet.

# %%
print(rhsac.read_model(directory / "report").formula())

# %% [markdown]
# | To | Add |
# |---|---|
# | allow for a technical field whose heading does not say so | `--batch ward` |
# | see what the miRNAs add to what a clinic already knows | `--adjust age sex "ca19-9"` |
# | use only miRNAs that your validation cohort measures too | `--for other.csv` |
# | use the paper's method, or see every method on the same folds | `--method RHSAC`, `--compare` |
#
# Choose before you look. If you try several methods, labels or sizes and keep the best, its error is
# too low and its p-value too small.
#
# ## 3. Validate it

# %%
run_command("""rhsac validate report other.csv --label class
       --recalibrate --out checked""")

# %% [markdown]
# Nothing is refitted, so the AUC says whether the panel's ranking carries over. On another platform
# the {term}`cut-off` seldom does. `--recalibrate` writes the same panel with a new one into `checked`.
#
# ## 4. Use it
#
# ```bash
# rhsac predict checked new.csv --out predictions.csv
# ```
#
# The new table needs only the panel's five miRNAs, and may hold a single sample.
# {doc}`/book/reference/model` says how names are matched, and what the warnings mean.
#
# ## A real study
#
# GSE19783 is a study of breast tumours {cite:p}`enerly2011`. It has miRNA and mRNA arrays, so we
# name the miRNA platform. Leave that out, and `rhsac` lists the platforms to choose from.
#
# ```bash
# rhsac analyze GSE19783 --platform GPL8227 --label "estrogen receptor status" --out report
# ```

# %% tags=["remove-input"]
breast = results.collect("study_analysis").get("breast_er")
if breast and "verdict" in breast:
    headline, *lines = breast["verdict"]["line"]
    say(f"The book calls these samples {format_study_link('breast_er')}. This is their verdict.")
    say(f"> **{escape_markdown(headline)}** {escape_markdown(' '.join(lines[:2]))}")
    if "sizes" in breast:
        headings = {"model": "Model", "n_features": "miRNAs", "auc": "AUC"}
        headings |= {"auc_low": "From", "auc_high": "To"}
        sizes = breast["sizes"][list(headings)].rename(columns=headings)
        table(sizes, "How few miRNAs will do? Held-out AUC, with its 95% interval.", 2, index=False)

# %% [markdown]
# The results chapters follow the paper's protocol, and so {ref}`give another error <which-error>`
# for the same study.
#
# ## From Python
#
# ```python
# import rhsac
#
# study = rhsac.load("values.csv", samples="samples.csv", label="class")  # or a DataFrame
# analysis = rhsac.analyze(study, panel=5)  # in Jupyter it displays as its report
# print(analysis.found, analysis.members)
# analysis.save("report")
#
# print(rhsac.validate(analysis.model, rhsac.load("other.csv", label="class")))
# ```

# %% tags=["remove-cell"]
scratch.cleanup()
