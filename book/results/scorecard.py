# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (scorecard)=
# # The scorecard
#
# Does the paper hold up? This page judges each claim of {cite:t}`paul2015` that can be checked, by a stated rule.

# %% tags=["remove-input"]
import html

from rhsac.claims import paper
from rhsac.claims.cohorts import Atlas
from rhsac.claims.phrases import format_link, format_share, format_takeaways
from rhsac.claims.rules import ClaimVerdict
from rhsac.claims.scorecard import (
    ALL_SERIES,
    ANY_STUDY,
    CLAIMS,
    build_scorecard,
    judge_claims_over_cohorts,
    tabulate_evidence,
)
from rhsac.claims.tables import tabulate_reported_results
from rhsac.claims.text import (
    NOT_RUN_LINK,
    REPORTED_RESULTS_CAPTION,
    describe_caveats,
    describe_claim_verdicts,
    describe_raw_results,
    describe_raw_study,
)
from rhsac.display import render_table_html, say, show_collapsed, table
from rhsac.formatting import join_words

atlas, scorecard = Atlas.collect_results(), build_scorecard()
general = judge_claims_over_cohorts(atlas)
judged = scorecard[
    (scorecard["verdict"] != ClaimVerdict.NOT_RUN) & (scorecard["kind"] != "simulated")
]
on_series = judged[judged["kind"] == "paper"]


def count_verdicts(claim, rows=judged):
    verdicts = rows.loc[rows["claim"] == claim, "verdict"]
    return describe_claim_verdicts(verdicts) if len(verdicts) else ClaimVerdict.NOT_RUN


takeaways = [f"The cohorts were {NOT_RUN_LINK}."]
if atlas:
    secondary_verdicts = general["verdict"].drop(["lowest", "nested"])
    takeaways = [
        f"""The main claim is that RH-SAC has the lowest error. The verdict
        {format_link(f"over {len(atlas)} cohorts", "scorecard-cohorts")}: **{general["verdict"]["nested"]}**
        on samples held out. By the paper's own measure: **{general["verdict"]["lowest"]}**.
        To hold, it needs a clear lead over each comparator, not only first place on average.""",
        f"""The cohorts bear out {format_share(secondary_verdicts == ClaimVerdict.HOLDS, "lesser claims")}, which are
        about the sizes of clusters and the order of the error rates.""",
    ]
if (judged["claim"] == "pathways").any():
    takeaways.append(f"""The claim that its miRNAs {format_link("point to pathways", "scorecard-studies")} is
        judged study by study: {count_verdicts("pathways")}. Against random miRNAs: {count_verdicts("empirical")}.""")
series = format_link("paper's own three series", "scorecard-series")
series_run = on_series.loc[on_series["claim"] == "lowest", "study"].tolist()
takeaways.append(
    f"""Of the {series}, {len(series_run)} {"was" if len(series_run) == 1 else "were"} run here.
    {describe_raw_study(series_run)} There the main claim, by the paper's measure:
    **{count_verdicts("lowest", on_series)}**. The paper's δ&#42;: **{count_verdicts("delta", on_series)}**. Its k&#42;:
    **{count_verdicts("k", on_series)}**."""
    if len(on_series)
    else f"The {series} were not run here, so this copy cannot say whether its figures reproduce."
)
say(format_takeaways(*takeaways))

# %% [markdown]
# (scorecard-cohorts)=
# ## Across the cohorts
#
# These claims are about miRNA studies in general, so they are judged on the cohorts of {doc}`the atlas <atlas>`.

# %% tags=["remove-input"]
table(general.set_axis(["Claim", "Verdict", "Evidence"], axis=1).astype(str), index=False)

# %% [markdown]
# **The lowest error.** Each of the paper's six comparators gets a verdict against RH-SAC, by {ref}`the rule across cohorts <atlas-rule>`. The claim holds if all six are worse. It does not hold if any is better, or level with it, since that rules out a lead of more than two points. The paper's measure, the {term}`selected minimum`, {doc}`is biased <optimism>`, so we add a stricter test by {term}`nested error <nested estimate>`.
#
# **The other claims** are true or false in each cohort. One holds if the exact 95% interval of the share of cohorts in which it is true lies above a half, and does not hold if it lies below. Two of them are easy to pass. At $\delta = 1$ a cluster is nearly always one miRNA. And B.632+ is a weighted mean of AE and B1, so its place between them is nearly arithmetic.
#
# A claim that neither holds nor fails is *inconclusive*.
#
# (scorecard-series)=
# ## On the paper's own series
#
# Only these can show whether the paper *reproduces*. Its text gives three numbers for each. The numbers in its two tables were not available to us, so its error rates cannot be compared. The prostate series is judged once: on the deposited matrix, `prostate`, where that has results, and otherwise on `prostate_raw`.

# %% tags=["remove-input"]
RULES = {
    "lowest": """It holds if each of the six comparators' selected minima is above RH-SAC's, by a
        paired 95% interval, and does not hold if any is below. The intervals are not corrected for
        there being six, and another draw of the resamples can move them.""",
    "nested": "The same rule, on the nested errors.",
    "sparser": """It holds if the mean cluster is smaller at the highest δ than at the lowest, and
        grows at no step between, in the middle 95% of the resamples.""",
    "between": """It holds if it is true at every k with every draw of the resamples, each at its
        own δ*, and does not hold if it is true with none.""",
    "chance": "It is judged at every k with every draw, as the claim before it is.",
    "zero": """It holds if at most one of the paper's seven methods misses zero, at its tuned
        parameter and any k. It is inconclusive if it would hold at other parameters.""",
    "pathways": """It holds if a test of the paper's kind finds any pathway, at a false discovery
        rate of 0.05. Note what random miRNAs find by the same test.""",
    "empirical": """It holds if any pathway is more enriched than it is for random miRNAs from the
        same array, at the same rate. One pathway alone may come and go with the draw.""",
    "delta": """It holds if the paper's value gives the least error with every draw of the resamples.
        It does not hold if the error there, in its luckiest draw, is still above the least error of
        the unluckiest.""",
    "k": "It is judged as δ* is.",
    "enough": """The paper implies this, since a model cannot use clusters that never formed. It is
        judged by the middle 95% of the resamples, with ties accepted as the text says.""",
    "named": "It holds if a test of the paper's kind finds every pathway that the text names.",
    "rsmrms": "It holds if RSMRMS misses an apparent error of zero on exactly two of the series.",
    "exception": """The paper admits one loss. This takes the three series together, and holds if
        every other comparison is a clear win by the selected minimum.""",
}


def show_claim_details(claims):
    for claim in claims:
        rows = tabulate_evidence(scorecard, claim)
        show_collapsed(
            f"{CLAIMS[claim].statement}: {count_verdicts(claim)}",
            f"<p>{html.escape(' '.join(RULES[claim].split()))}</p>",
            render_table_html(rows, index=False) if len(rows) else "",
        )


specific = [key for key, claim in CLAIMS.items() if claim.scope != ANY_STUDY]
if len(on_series):
    table(tabulate_reported_results(), REPORTED_RESULTS_CAPTION)
    if findings := describe_raw_results():
        ranking, _, slides = findings
        say(f"""
            {ranking} {format_link("See each run", "raw-robustness")}.

            {slides} {format_link("See what that implies", "raw-slides")}.
        """)
    show_claim_details(specific)
else:
    say(
        f"The {len(specific)} claims about them wait until they {format_link('are run', 'studies-run')}."
    )
    show_collapsed(
        "The claims, and their rules",
        *(
            f"<p><b>{html.escape(CLAIMS[key].statement)}.</b> {html.escape(RULES[key])}</p>"
            for key in specific
        ),
    )

# %% [markdown]
# (scorecard-studies)=
# ## Study by study
#
# Open a claim for its rule on a single study, and for each study's evidence. The counts leave out the simulated study. The pathways are judged only here, by {doc}`a local analogue <pathways>` of the paper's web service, so a difference may be the databases' doing.

# %% tags=["remove-input"]
show_claim_details(key for key in CLAIMS if key not in specific)
say(describe_caveats(judged.loc[judged["study"] != ALL_SERIES, "study"].unique()))

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
if atlas:
    verdicts = atlas.judge_methods().loc[list(paper.COMPARATORS), "verdict"]
    conclusions = {
        ClaimVerdict.HOLDS: "carries over to other studies",
        ClaimVerdict.FAILS: "does not carry over to other studies",
        ClaimVerdict.INCONCLUSIVE: "is not shown on other studies",
    }
    failed = general.loc[
        secondary_verdicts.index[secondary_verdicts != ClaimVerdict.HOLDS], "statement"
    ]
    say(f"""
        The paper's ranking of the methods {conclusions[general["verdict"]["nested"]]}: on samples held
        out, RH-SAC is shown to beat {format_share(verdicts == "worse", "comparators")}.
        {f"Of its lesser claims, the cohorts do not confirm {join_words(f'“{statement}”' for statement in failed)}." if len(failed) else "Its lesser claims hold."}
    """)
else:
    say("Without the cohorts there is no verdict on the paper's general claims.")
