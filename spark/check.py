"""Runs `mopicheck check` on Spark: convert each file, shuffle by object, check each partition, merge.

It takes the flags of check, and exits as check does. See docs/spark.md.
"""

import argparse
import glob
import json
import os
import re
import shutil
import subprocess
import sys
import traceback
from pathlib import Path

from pyspark.sql import SparkSession

NOT_PROVEN = 2  # also any failure, since 1 would mean findings

# The steps that need each flag. One that ends in = takes a value.
FLAGS = {
    ("convert", "check", "report"): "config= no-config",
    ("convert", "check"): "policy= host= user-by= memory-limit=",
    ("convert",): "input-format= field= log-format= timezone= date-order= assume-interval= "
    "per-file per-file=false keylog= since= until= exclude= strict",
    ("check",): "tier= limit= accounts= window= retry-penalty account-created= fail-on= allow-empty baseline=",
    ("report",): "format= output= all redact redact-key=",
}

# These would act on each partition, which is not what they mean.
UNSUPPORTED_KEY = re.compile(r"^[^#\n]*\b(max.?age|write.?baseline|redact.?key)\W*:", re.I | re.M)

CAPTURE_MAGIC = re.compile(rb"\x0a\x0d\x0d\x0a|\xa1\xb2..|..\xb2\xa1", re.S)


class Failure(Exception):
    """Ends the job with a message and no report."""


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a file, a folder or a glob")
    parser.add_argument("--work", required=True, help="a folder that the job makes and removes; all nodes must see it")
    parser.add_argument("--partitions", type=int, default=200, help="default: %(default)s")
    parser.add_argument("--mopicheck", default="mopicheck", help="the binary, at the same path on all nodes")
    for steps, flags in FLAGS.items():
        group = parser.add_argument_group("passed to " + ", ".join(steps))
        for flag in flags.split():
            name = "--" + flag.rstrip("=")
            if flag.endswith("="):
                names = ["-o", name] if name == "--output" else [name]
                group.add_argument(*names, dest=flag, action="append", default=[], metavar="VALUE")
            else:
                group.add_argument(name, dest=flag, action="append_const", default=[], const="")
    return parser.parse_intermixed_args()


def command(args, step):
    """Returns a function that runs one step of mopicheck, in the driver's working directory."""
    binary, cwd = shutil.which(args.mopicheck), os.getcwd()
    if not binary:
        raise Failure(f"cannot find {args.mopicheck}; name the binary with --mopicheck")
    flags = [flag for steps, flags in FLAGS.items() if step in steps for flag in flags.split()]
    start = [os.path.abspath(binary), step] + [f"--{flag}{value}" for flag in flags for value in vars(args)[flag]]
    return lambda *more, **options: subprocess.run([*start, *more], cwd=cwd, text=True, errors="replace", **options)


def refuse_unsupported_config(args):
    folders = [] if vars(args)["no-config"] else [Path.cwd(), *Path.cwd().parents]
    nearest = [f for folder in folders for f in (folder / ".mopicheck.yaml", folder / ".mopicheck.yml") if f.exists()]
    for config in (vars(args)["config="][-1:] or nearest)[:1]:
        content = Path(config).read_bytes().replace(b"\0", b"")  # it may be UTF-16
        if found := UNSUPPORTED_KEY.search(content.decode(errors="replace")):
            raise Failure(f"{config}: the Spark job does not support {found[1]}; give --config a copy without it")


def find_files(paths, seen):
    """Yields each file once, since one that is converted twice would count twice."""
    for path in paths:
        info = os.stat(path)
        if (info.st_dev, info.st_ino) in seen:
            continue
        seen.add((info.st_dev, info.st_ino))
        if os.path.isdir(path):
            names = sorted(set(os.listdir(path)) - {".git", ".hg", ".svn"})
            yield from find_files([os.path.normpath(os.path.join(path, name)) for name in names], seen)
        elif os.path.isfile(path):
            yield path


def is_capture(path):
    with open(path, "rb") as file:
        return CAPTURE_MAGIC.match(file.read(4)) or re.search(r"\.p?cap", os.path.basename(path), re.I)


def plan(paths):
    """Returns the arguments of each conversion. Captures share one, as connections carry across rotated files."""
    named = sorted(os.path.normpath(path) for path in paths if os.path.exists(path))
    matched = []
    for path in paths:
        if os.path.exists(path):
            if not (os.path.isfile(path) or os.path.isdir(path)):
                raise Failure(f"{path}: it is no file or folder; save it as a file")
        elif matches := glob.glob(path, recursive=True, include_hidden=True):
            matched += sorted(map(os.path.normpath, matches))
        else:
            raise Failure(f"{path}: no such file; check the path against the working directory")
    groups, captures, named_set = [], [], set(named)
    for path in find_files(named + matched, set()):
        # As a glob, a file from a folder may be excluded or be no recording, just as check has it.
        argument = path if path in named_set else re.sub(r"[][*?{}\\]", r"\\\g<0>", path) + "{,}"
        if is_capture(path):
            captures.append((path, argument))
        else:
            groups.append([(path, argument)])
    return [group for group in [captures, *groups] if group] or [[(os.devnull, os.devnull)]]


def run_all(spark, run, tasks):
    """Runs each task, a file to write and the arguments that write it. Returns statuses and messages."""

    def attempt(task):
        target, arguments = task
        done = run(*arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if not 0 <= done.returncode <= NOT_PROVEN:
            done.check_returncode()  # it was killed, so let Spark try again
        return done.returncode, done.stderr, target.exists()

    outcomes = spark.sparkContext.parallelize(tasks, len(tasks)).map(attempt).collect()
    for _, messages, written in outcomes:
        if not written:  # status 2 alone may also be a gap
            raise Failure(messages.strip())
    return [(status, messages) for status, messages, _ in outcomes]


def convert(spark, args, groups, work):
    files = [work / f"events-{n}.parquet" for n in range(len(groups))]
    tasks = [(file, ["--allow-empty", "-o", file, "--", *(word for _, word in group)]) for file, group in zip(files, groups)]
    outcomes = run_all(spark, command(args, "convert"), tasks)
    print("".join(messages for _, messages in outcomes), end="", file=sys.stderr, flush=True)
    events = spark.read.options(ignoreCorruptFiles=False, ignoreMissingFiles=False).parquet(*(f"file://{f}" for f in files))

    # A conversion that was not proven must leave a gap row, and one under --strict may have none.
    with_gaps = {row[0] for row in events.where("gap <> ''").select("_metadata.file_name").distinct().collect()}
    gaps = [
        (1, group[0][0], "mopicheck convert could not read all of it", "see the job's log")
        for file, group, (status, _) in zip(files, groups, outcomes)
        if status != 0 and file.name not in with_gaps
    ]
    if gaps:
        rows = spark.createDataFrame(gaps, "schema_version int, file string, gap string, gap_next string")
        events = events.unionByName(rows, allowMissingColumns=True)
    return events


def shuffle(events, partitions, work):
    """Returns a file for each partition that has rows, or one empty file. Sorting keeps their bytes the same."""
    ordered = events.repartition(partitions, "object").sortWithinPartitions("object", "time", "file", "line")
    # One file a partition, whatever the cluster's default: a second would split an object.
    ordered.write.option("maxRecordsPerFile", 0).parquet(f"file://{work}/shuffled")
    parts = sorted((work / "shuffled").glob("part-*.parquet"))
    return [part.rename(work / f"partition-{n}.parquet") for n, part in enumerate(parts)]


def check_arguments(shard, result):
    # These flags outrank a config file, whose values are meant for the recordings and the merged report.
    return ["--input-format=parquet", "--redact=false", "--format=table", f"--output=json={result}", "--", shard]


def try_check(args, work):
    """Finds a mistyped flag before the conversions, not after them."""
    done = command(args, "check")(*check_arguments(os.devnull, work / "trial.json"), capture_output=True)
    if not (work / "trial.json").exists():
        raise Failure(done.stderr.strip())


def check(spark, args, shards, calls):
    results = [shard.with_suffix(".json") for shard in shards]
    tasks = [(result, check_arguments(os.path.relpath(shard), result)) for shard, result in zip(shards, results)]
    run_all(spark, command(args, "check"), tasks)
    judged = sum(json.loads(result.read_bytes())["summary"]["in_scope"] for result in results)
    if judged != calls:
        raise Failure(f"{calls} calls were converted and {judged} judged; give since and until as flags, not in the config")
    return results


def main():
    args = parse_arguments()
    refuse_unsupported_config(args)
    groups, report, work = plan(args.paths), command(args, "report"), Path(args.work).absolute()
    work.mkdir()  # it must be new, so that no earlier run's rows are read and nobody's files removed
    try:
        try_check(args, work)
        spark = SparkSession.builder.appName("mopicheck").config("spark.ui.enabled", False).getOrCreate()
        spark.sparkContext.setLogLevel("WARN")
        events = convert(spark, args, groups, work)
        shards = shuffle(events, args.partitions, work)
        results = check(spark, args, shards, calls=events.where("gap = ''").count())
        status = report(*results).returncode
        return status if status in (0, 1) else NOT_PROVEN
    finally:
        shutil.rmtree(work)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as failure:
        print(f"check.py: {failure}", file=sys.stderr)
    except Exception:
        traceback.print_exc()
    sys.exit(NOT_PROVEN)
