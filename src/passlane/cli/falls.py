"""passlane falls train, evaluate and detect."""

import csv
import json
import shlex
import sys
from collections import Counter
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from passlane.cli.options import check_outputs
from passlane.cli.terminal import print_table, say, with_progress
from passlane.simulator.errors import InputError

if TYPE_CHECKING:
    from passlane.perception.falls.datasets import Example
    from passlane.perception.falls.detector import Detector
    from passlane.perception.falls.scores import Score
    from passlane.perception.falls.training import Training

PLOTS = (".png", ".svg", ".pdf", ".jpg")
SHOWN_FALLS = 20
WORTH_PYTORCH = 1e7  # pixels through the network, from which PyTorch makes up for its slow start
NO_WEIGHTS = """give --weights FILE. Photographs need weights trained on photographs, and none are shipped.
Train them on a folder of images with YOLO or VOC labels for the classes up and down:
  passlane falls train FOLDER --backbone resnet50 --out falls-run
and then give --weights falls-run. docs/falls.md says where to find a labelled set.
For pictures from Passlane's simulated camera, give --weights simulated."""

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Find people who have fallen, in pictures.")

Data = Annotated[Path, Argument(help="A folder of images with YOLO or VOC labels, or its data.yaml.")]
WeightsFile = Annotated[
    str | None, Option("--weights", metavar="FILE", help="What `falls train` wrote, or `simulated`.")
]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]


@app.command()
def train(
    data: Data,
    out: Annotated[Path, Option(metavar="DIR", help="For the weights and the curves.")] = Path("falls-run"),
    size: Annotated[str | None, Option(metavar="n|s", help="The network's size.  [default: n]")] = None,
    backbone: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Start from timm's pretrained resnet18, resnet34 or resnet50."),
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="[default: 100, or 30 with a backbone]")] = None,
    pixels: Annotated[
        int | None, Option("--pixels", "--imgsz", metavar="N", help="An image's longer side.  [default: 256]")
    ] = None,
    batch: Annotated[int | None, Option(metavar="N", help="Images a step.  [default: 16]")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="[default: 0]")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the last epoch saved in --out.")] = False,
    as_json: Json = False,
) -> None:
    """Train a YOLOv5 to tell people who are up from people who are down."""
    from passlane.perception.falls.datasets import read_dataset, train_and_val
    from passlane.perception.falls.runs import Run

    run = Run(out)
    given = {
        "size": size,
        "backbone": backbone,
        "epochs": epochs,
        "pixels": pixels,
        "batch": batch,
        "seed": seed,
    }
    settings = run.settings({name: value for name, value in given.items() if value is not None}, resume)
    examples = read_dataset(data)
    train_set, val_set = train_and_val(examples)
    _say_split(examples, train_set, val_set)

    from passlane.perception.falls.batches import Pictures
    from passlane.perception.falls.training import Training

    val = Pictures(val_set, settings.pixels)
    training = Training(train_set, settings, run.checkpoint if resume else None)
    say(f"Training size {settings.size} on the {training.network.device.upper()}.", sys.stderr)
    try:
        while not training.done:
            for _ in with_progress(training.epoch(), training.steps, "step"):
                pass
            training.validate(val)
            run.save(training, data.resolve().name)
            _say_epoch(training)
    except KeyboardInterrupt:
        if run.checkpoint.exists():
            say("\nInterrupted. The same command with --resume goes on from the last epoch.", sys.stderr)
        raise
    scores = training.validate(val)
    run.save(training, data.resolve().name)
    _plot_run(out, training, scores)
    _print_scores(scores, len(val), as_json)
    say(f"Wrote {run.weights.resolve()}, with its curves beside it.", sys.stderr)
    say(f"Next: passlane falls detect FOOTAGE --weights {shlex.quote(str(out))}", sys.stderr)


@app.command()
def evaluate(
    data: Data,
    weights: WeightsFile = None,
    split: Annotated[
        str | None, Option(metavar="val|test|all", help="By default val, or else test, or else all.")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="FILE.png", help="Draw the precision-recall curves.")] = None,
    coco: Annotated[
        Path | None,
        Option(metavar="FILE.json", help="Write the labels and the boxes found, for pycocotools."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Score weights on labelled images that they were not trained on."""
    from passlane.perception.falls.boxes import FAINT
    from passlane.perception.falls.datasets import read_dataset
    from passlane.perception.falls.scores import as_coco, score
    from passlane.perception.falls.weights import find_weights, read_weights
    from passlane.perception.footage import read_image
    from passlane.simulator.files import replacing

    if plot and plot.suffix.lower() not in PLOTS:
        raise InputError(f"{plot}: a picture is written as {', '.join(PLOTS)}")
    if coco and coco.suffix.lower() != ".json":
        raise InputError(f"{coco}: the name must end in .json")
    trained = read_weights(path := find_weights(_required(weights)))
    examples = read_dataset(data)
    check_outputs([plot, coco], [str(path)], (str(example.path) for example in examples))
    chosen = _held_out(data, examples, split, set(trained.seen.tolist()))
    images = (read_image(one.path) for one in with_progress(chosen, len(chosen), "images"))
    found, truths = [], []
    for (image, people), one in zip(
        _detector(trained, len(chosen)).stream(images, FAINT), chosen, strict=True
    ):
        found.append(people)
        truths.append(one.people.scaled(*image.shape[1::-1]))
    if not (scores := score(found, truths)):
        raise InputError(f"{data}: nobody is labelled in the {len(chosen):,} images to be scored")
    _print_scores(scores, len(chosen), as_json)
    if coco:
        with replacing(coco) as scratch:
            scratch.write_text(json.dumps(as_coco(found, truths, [one.path.name for one in chosen])))
    if plot:
        from passlane.decision.imitation.plots import save
        from passlane.perception.falls.plots import draw_precision_recall

        save(plot, partial(draw_precision_recall, scores))


@app.command()
def detect(
    source: Annotated[Path, Argument(metavar="FOOTAGE", help="An image, a folder of images or a video.")],
    weights: WeightsFile = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE|DIR", help="The annotated picture, video or folder.  [default: NAME-falls]"),
    ] = None,
    table: Annotated[Path | None, Option("--csv", metavar="FILE", help="Write a row for each box.")] = None,
    least: Annotated[float, Option("--score", metavar="0..1", help="The lowest score to report.")] = 0.4,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each frame.")] = False,
) -> None:
    """Mark the people in an image, a folder or a video as up or down."""
    from passlane.perception.falls.boxes import one_class_each
    from passlane.perception.falls.marking import marked
    from passlane.perception.falls.weights import find_weights, read_weights
    from passlane.perception.falls.wiring import CLASSES, DOWN
    from passlane.perception.footage import Footage, annotating
    from passlane.simulator.files import as_text, replacing

    if not 0 < least <= 1:
        raise InputError(f"--score must be above 0 and at most 1, not {least:g}")
    footage = Footage(source, same_size=False)
    trained = read_weights(path := find_weights(_required(weights)))
    if out is None:
        suffix = "" if source.is_dir() else ".png" if footage.files else ".mp4"
        if (out := Path(f"{source.resolve().stem}-falls{suffix}")).exists():
            raise InputError(f"{out} exists; give --out {out} to replace it, or another name")
    footage.guard(table)
    check_outputs([out, table], [str(path)])
    found = _detector(trained, footage.count).stream(with_progress(footage, footage.count, "frames"), least)
    counts, falls, last_down = Counter[str](), 0, None
    with ExitStack() as stack:
        if table:
            scratch = stack.enter_context(replacing(table))
            rows = csv.writer(stack.enter_context(scratch.open("w", encoding="utf-8", newline="")))
            rows.writerow(["frame", "file", "class", "score", "x", "y", "w", "h"])
        add = stack.enter_context(annotating(out, footage))
        for index, (image, everyone) in enumerate(found):
            add(marked(image, people := one_class_each(everyone)))
            name, boxes = footage.name(index) if footage.files else source.name, _as_rows(people)
            counts.update(["frames", *{CLASSES[kind] for kind in people.classes}])
            if table:
                rows.writerows([index, as_text(name), *box.values()] for box in boxes)
            if as_json:
                print(json.dumps({"frame": index, "file": name, "people": boxes}))
            elif DOWN in people.classes:
                # In a video, one line stands for as long as somebody stays down.
                new = not footage.rate or last_down is None or index - last_down > footage.rate
                if new and (falls := falls + 1) <= SHOWN_FALLS:
                    where = f"{index / footage.rate:.1f} s (frame {index})" if footage.rate else name
                    say(f"{where}: somebody is down (score {people.scores[people.classes == DOWN][0]:.2f})")
                last_down = index
    if falls > SHOWN_FALLS:
        say(f"and {falls - SHOWN_FALLS:,} more; --csv writes them all")
    tally = f"Frames: {counts['frames']:,}; with somebody down: {counts['down']:,}; up: {counts['up']:,}."
    say(f"{tally} Wrote {out.resolve()}", sys.stderr if as_json else sys.stdout)


def _required(weights: str | None) -> str:
    if weights is None:
        raise InputError(NO_WEIGHTS)
    return weights


def _detector(weights: Any, frames: int) -> "Detector":
    from passlane.perception.falls.detector import Detector

    card = weights.card
    if card.simulated:
        say(f"Note: these weights have seen only simulated images. Good for: {card.good_for}", sys.stderr)
    work = (frames or 1e9) * card.pixels**2 * (4 if card.backbone or card.size == "s" else 1)
    return Detector(weights, torch=work > WORTH_PYTORCH and find_spec("torch") is not None)


def _as_rows(people: Any) -> list[dict[str, Any]]:
    from passlane.perception.falls.wiring import CLASSES

    return [
        {"class": CLASSES[kind], "score": round(score, 3)}
        | {key: round(value, 1) for key, value in zip("xywh", (x, y, right - x, bottom - y), strict=True)}
        for (x, y, right, bottom), kind, score in zip(*(part.tolist() for part in people), strict=True)
    ]


def _held_out(data: Path, examples: list["Example"], split: str | None, seen: set[int]) -> list["Example"]:
    there = [name for name in ("val", "test") if any(one.split == name for one in examples)] + ["all"]
    if (split := split or there[0]) not in there:
        raise InputError(f"--split {split}: for {data}, choose from {', '.join(there)}")
    asked = [one for one in examples if split in (one.split, "all")]
    if not (chosen := [one for one in asked if one.fingerprint not in seen]):
        raise InputError(f"{data}: these weights were trained on every one of the {len(asked):,} images")
    if len(chosen) < len(asked):
        say(f"Left out {len(asked) - len(chosen):,} images that the weights were trained on.", sys.stderr)
    _say_unlabelled(chosen)
    return chosen


def _say_unlabelled(examples: list["Example"]) -> None:
    if bare := [one.path for one in examples if not one.has_labels]:
        say(
            f"Note: {len(bare):,} images have no label file and count as empty, such as {bare[0]}.",
            sys.stderr,
        )


def _say_split(examples: list["Example"], train_set: list["Example"], val_set: list["Example"]) -> None:
    from passlane.perception.falls.wiring import CLASSES

    for name, some in (("train", train_set), ("val", val_set)):
        counts = Counter(kind for one in some for kind in one.people.classes.tolist())
        people = ", ".join(f"{counts[kind]:,} {word}" for kind, word in enumerate(CLASSES))
        say(f"{name}: {len(some):,} images, {people}", sys.stderr)
    if not any(one.split == "val" for one in examples):
        say("There is no val split, so a fifth is held out, neighbouring frames together.", sys.stderr)
    if unused := len(examples) - len(train_set) - len(val_set):
        say(f"{unused:,} more are not used: they are for test, in no split, or copies of val.", sys.stderr)
    _say_unlabelled(train_set + val_set)


def _say_epoch(training: "Training") -> None:
    row = training.history[-1]
    losses = ", ".join(f"{name} {row[name]:.3f}" for name in ("box", "presence", "class"))
    held_out = f"; val mAP50 {row['map50']:.3f}" if "map50" in row else ""
    say(f"epoch {len(training.history)} of {training.settings.epochs}: {losses}{held_out}", sys.stderr)


def _plot_run(out: Path, training: "Training", scores: dict[str, "Score"]) -> None:
    from passlane.decision.imitation.plots import save
    from passlane.perception.falls.plots import draw_losses, draw_precision_recall

    save(out / "loss.png", partial(draw_losses, training.history))
    if scores:
        save(out / "precision-recall.png", partial(draw_precision_recall, scores))


def _print_scores(scores: dict[str, "Score"], images: int, as_json: bool) -> None:
    from passlane.perception.falls.detector import SURE

    classes = {
        name: {"people": one.people, "ap50": one.ap50, "ap50_95": one.ap50_95}
        | dict(zip(("precision", "recall"), one.precision_and_recall(SURE), strict=True))
        for name, one in scores.items()
    }
    means = {
        f"m{key}": sum(row[key] for row in classes.values()) / len(classes) if classes else None
        for key in ("ap50", "ap50_95")
    }
    if as_json:
        print(json.dumps({"images": images, **means, "classes": classes}))
    elif not classes:
        say("There is no score, since nobody is labelled in the images held out.")
    else:
        print_table(
            ["class", "people", "AP50", "AP50-95", f"precision at {SURE}", "recall"],
            [
                [name, f"{row.pop('people'):,}", *(f"{n:.3f}" for n in row.values())]
                for name, row in classes.items()
            ],
        )
        say(
            f"mAP50 {means['map50']:.3f} and mAP50-95 {means['map50_95']:.3f}, on {images:,} held-out images."
        )
