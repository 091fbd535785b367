"""Deposits files with the inveniordm-py library: with_inveniordm_py.py RECORD.json FILE..."""

import json
import os
import sys
from pathlib import Path

from inveniordm_py import InvenioAPI
from inveniordm_py.files.metadata import FilesListMetadata, OutgoingStream
from inveniordm_py.records.metadata import DraftMetadata

meta, *files = map(Path, sys.argv[1:])
api = InvenioAPI(os.environ["INVENIO_URL"] + "/api", os.environ["INVENIO_TOKEN"])
draft = api.records.create(data=DraftMetadata(**json.loads(meta.read_text())))
draft.files.create(FilesListMetadata([{"key": file.name} for file in files]))
for file in files:
    entry = draft.files(file.name)
    with file.open("rb") as stream:
        content = OutgoingStream()
        content._data = stream
        entry.set_contents(content)
    entry.commit()
print(draft.data["id"])
