"""Runs the job for each list of arguments in runs.json, in one Spark session, and writes statuses.json."""

import json
import runpy
import sys
from pathlib import Path

job, statuses = sys.argv[1], []
for arguments in json.loads(Path("runs.json").read_text()):
    sys.argv = [job, *arguments]
    try:
        runpy.run_path(job, run_name="__main__")
    except SystemExit as end:
        statuses.append(end.code)
Path("statuses.json").write_text(json.dumps(statuses))
