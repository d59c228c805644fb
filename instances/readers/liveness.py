"""Which nodes or links a file says are out of service."""

from suite.instances.errors import counted
from suite.instances.readers.cells import is_blank, truth
from suite.instances.readers.network import listing
from suite.instances.readers.records import Records

_DOWN = {
    *("down", "offline", "off", "false", "inactive", "disabled", "dead", "broken", "failed", "lost"),
    *("disconnected", "unreachable", "removed", "retired", "decommissioned"),
}


def out_of_service(records: Records, noun: str, notes: list[str]) -> list[bool]:
    """For each row, whether a column such as `is_online` or `status` says that it is down."""
    down = [False] * records.size
    for role in ("online", "status"):
        if not (column := records.find(role)):
            continue
        texts = ["" if is_blank(cell) else str(cell).strip().lower() for cell in records.peek(column)]
        # A status of 0 may as well mean "no fault", and a state may be Ohio.
        stopped = {
            text for text in set(texts) if text in _DOWN or (role == "online" and truth(text) is False)
        }
        if not stopped and not (role == "online" and any(map(truth, texts))):
            continue
        records.values(column)
        name, found = records.name(column), [text in stopped for text in texts]
        if stopped:
            reason = f"{name} is {' or '.join(sorted(stopped))}"
            notes.append(f"Left out as offline, since {reason}: {counted(sum(found), noun)}.")
        if others := sorted(text for text in set(texts) - stopped if text and not truth(text)):
            notes.append(f"Taken to be in service: {noun}s whose {name} is {listing(others)}.")
        down = [before or now for before, now in zip(down, found, strict=True)]
    return down
