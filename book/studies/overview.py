# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (studies-run)=
# # What was run
#
# Each study has a page with its own Figure 1, Table 1, Table 2 and Figure 2, as {cite:t}`paul2015` numbers them, and its verdicts.
#
# Only the paper's three series can show whether the paper *reproduces*. `blood_ms`, `prostate` and `stomach` are their matrices as GEO holds them, and `prostate_raw` is the paper's prostate arrays under our preprocessing. A {term}`companion study` shows whether its findings *carry over*, and never stands in for one of them. {doc}`/book/reference/studies` says where each table comes from.

# %% tags=["remove-input"]
from rhsac.claims.phrases import format_link, format_study_link
from rhsac.data.catalog.recipes import RECIPES
from rhsac.display import escape_markdown, say
from rhsac.formatting import join_words
from rhsac.publish import plan, results, sources

EXPERIMENTS = ["delta_sweep", "method_comparison", "sensitivity", "pathways", "optimism"]


def describe_status(study):
    kinds = {}
    for experiment in EXPERIMENTS:
        result = results.find(experiment, study)
        kind = "not run" if not result else "stored" if result.stored else "computed here"
        kinds.setdefault(kind, []).append(f"`{experiment}`")
    if len(kinds) == 1:
        return kind
    return "; ".join(f"{join_words(names)} {kind}" for kind, names in kinds.items())


rows = [
    f"| {format_study_link(study)} | {recipe.kind} | {describe_status(study)} | {escape_markdown(recipe.title)} |"
    for study, recipe in RECIPES.items()
]
say("\n".join(["| Study | Kind | Results | Title |", "|---|---|---|---|", *rows]))

# %% [markdown]
# *Stored* results come with the book, as do those of the {doc}`atlas's cohorts </book/results/atlas>`, and `rhsac reproduce` computes them again. Those *computed here* were run on the computer that built this page.
#
# The chapters that go study by study count the real ones, and leave out the simulated one. `breast_er` and `breast_subtype` are the same tumours, so those count twice. `prostate` and `prostate_raw` count once: the deposited matrix if it has been run, and otherwise the raw arrays. A dagger (†) after a name points to a caveat at the top of that study's page.

# %% tags=["remove-input", "sections"]
experiments = sources.list_experiment_names()
missing = dict.fromkeys(
    study
    for name in experiments
    for study in plan.list_studies(name)
    if not results.find(name, study)
)
if missing:
    lines = (
        line for name in experiments for line in results.describe_missing_results(name).splitlines()
    )
    say("## Why some are missing")
    say("\n".join(dict.fromkeys(line for line in lines if line.startswith("- "))))
    say(f"""
        To run them: `rhsac reproduce {" ".join(missing)}`. If a series is there and its classes are
        not found, {format_link("a sample sheet settles it", "studies-sheet")}.
    """)
