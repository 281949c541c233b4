"""The commands that apply a saved model to new samples."""

import argparse
import sys
from pathlib import Path
from typing import Any

from rhsac.cli.reading import (
    LOAD_OPTIONS,
    READ_OPTION_NAMES,
    add_source_arguments,
    get_load_options,
)
from rhsac.errors import InputError
lazy from rhsac.analysis.model.checks import list_warnings, measure_shift
lazy from rhsac.analysis.model.new_samples import load_new
lazy from rhsac.analysis.model.prediction_file import (
    LEADING_COLUMNS,
    check_prediction_path,
    write_predictions,
)
lazy from rhsac.analysis.model.predictor import Model, read_model
lazy from rhsac.analysis.model.serialization import MODEL_FILE_NAME
lazy from rhsac.analysis.validation import validate
lazy from rhsac.analysis.validation_report import lock_validation_directory
lazy from rhsac.data.loading import load


def register_commands(commands: Any) -> None:
    """Add ``predict`` and ``validate``."""
    predict = commands.add_parser(
        "predict",
        help="classify new samples with the model from a report",
        description="Prepare new samples as the study's were, match their features by name or "
        "through miRBase, and print each one's class, score and probability.",
    )
    validate = commands.add_parser(
        "validate",
        help="test the model from a report in another labelled cohort",
        description="Apply the model, refitting nothing, and write a report of how well its "
        "ranking and its cut-off hold.",
    )
    for parser, options in ((predict, ("scale", *READ_OPTION_NAMES)), (validate, LOAD_OPTIONS)):
        parser.add_argument("model", metavar="DIR", help="a report's directory, or its model.json")
        add_source_arguments(parser, *options)
    predict.add_argument(
        "--out", metavar="FILE", type=Path, help="also write the whole table, as .csv or .xlsx"
    )
    predict.add_argument("--force", action="store_true", help="replace earlier predictions in FILE")
    predict.set_defaults(run=_run_predict)
    validate.add_argument(
        "--out", metavar="DIR2", type=Path, required=True, help="a new directory for the report"
    )
    validate.add_argument(
        "--as",
        dest="class_pairs",
        metavar="THEIRS=OURS",
        nargs="+",
        action="extend",
        help="the model's name for a class that the cohort names otherwise",
    )
    validate.add_argument(
        "--recalibrate",
        action="store_true",
        help="also write a model with this cohort's cut-off, and cross-validate its error",
    )
    validate.add_argument(
        "--force", action="store_true", help="replace an earlier validation in DIR2"
    )
    validate.set_defaults(run=_run_validate)


def _run_predict(arguments: argparse.Namespace) -> int:
    model, options = read_model(arguments.model), get_load_options(arguments)
    if arguments.out:
        check_prediction_path(arguments.out, arguments.force)
    new = load_new(arguments.source, model.preparation, model.features, **options)
    predictions = model.predict(new.X).rename_axis("sample")
    if arguments.out:
        write_predictions(predictions, arguments.out)
    print(*new.notes, sep="\n", file=sys.stderr)
    table, columns = predictions.reset_index(), LEADING_COLUMNS
    if "score" in table:
        rows = table.to_dict("records")
        table["probability"] = [row[f"probability {row['predicted']}"] for row in rows]
        columns = ["sample", "predicted", "score", "probability", "filled", "outside"]
    print(table[columns].to_string(index=False, float_format="{:.2f}".format))
    for warning in list_warnings(model, predictions, measure_shift(model, new.X)):
        print(f"Warning: {warning}", file=sys.stderr)
    return 0


def _parse_class_pairs(pairs: list[str], positive: str | None, model: Model) -> dict[str, Any]:
    """Parse ``--as``. A ``--positive`` class that the model lacks is the model's positive one."""
    model_classes, mapping = {str(label).casefold(): label for label in model.classes}, {}
    if positive and len(model_classes) == 2 and positive.casefold() not in model_classes:
        mapping[positive] = model.positive
    for pair in pairs:
        # A class name may itself contain "=".
        splits = {
            pair[:i]: pair[i + 1 :].strip().casefold() for i, c in enumerate(pair) if c == "="
        }
        parsed = {name: model_classes[key] for name, key in splits.items() if key in model_classes}
        if not parsed:
            raise InputError(
                f'--as takes pairs such as "T={model.positive}", which end in one of the '
                f"model's classes ({', '.join(map(str, model.classes))}); got {pair!r}."
            )
        mapping |= parsed
    return mapping


def _run_validate(arguments: argparse.Namespace) -> int:
    model, options = read_model(arguments.model), get_load_options(arguments)
    classes = _parse_class_pairs(arguments.class_pairs or [], options.pop("positive", None), model)
    model_path, new_model_path = Path(arguments.model).resolve(), arguments.out / MODEL_FILE_NAME
    if new_model_path.resolve() in (model_path, model_path / MODEL_FILE_NAME):
        raise InputError(f"{arguments.out} holds the model itself. Name another --out.")
    with lock_validation_directory(arguments.out, arguments.force):
        pass  # A directory in use is refused before the data are read, or downloaded.
    study = load(arguments.source, preparation=model.preparation, **options)
    result = validate(model, study, recalibrate=arguments.recalibrate, classes=classes)
    report = result.save(arguments.out, force=arguments.force)
    print(*study.notes, *result.notes, "", result, sep="\n")
    if result.recalibrated:
        print(f"The model with the new cut-off is {new_model_path}.")
    print(f"Open {report.as_uri()}")
    return 0
