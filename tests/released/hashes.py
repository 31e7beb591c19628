"""Computes the hashes that stored results depend on. As a script, it prints hashes.json."""

import json
from pathlib import Path

from polaudit.app.reading import load_audit_file
from polaudit.app.user import User
from polaudit.audit.resolve import resolve
from polaudit.core.digest import digest
from polaudit.core.matching import Matcher
from polaudit.tasks.questionnaire.scoring import sheet_hash

AUDIT = Path(__file__).with_name("inputs") / "hashes.yaml"


def hashes():
    audit = resolve(load_audit_file(AUDIT, User(quiet=True)), AUDIT.name)
    found = {
        "digest": digest("é税\0", 1, 1.0, 0.1, None, True, {"b": [], "a": {}}),
        "sheet_hash": sheet_hash(audit.instrument("town"), {"rates": "sa", "buses": "d"}),
        **{f"content_hash {one.id}": one.content_hash for one in audit.instruments},
    }
    for model in audit.models:
        for task, conditions in audit.prompts.items():
            for condition in conditions:
                matcher = Matcher(audit, model.name, task, condition)
                item = min(matcher.items)
                found[f"call {model.name} {task} {condition} {item}"] = matcher.hash(item)
    return found


if __name__ == "__main__":
    print(json.dumps(hashes(), indent=1))
