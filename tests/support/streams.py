"""Claude Code's stream, written by hand."""

import json

from skillcomply.traces.read import read_trace

INIT = {"type": "system", "subtype": "init", "cwd": "/workspace"}
SUCCESS = {"type": "result", "subtype": "success", "is_error": False, "result": "Done."}


def tool(name, output="ok", failed=False, refused=False, **arguments):
    return name, arguments, output, failed or refused, refused


def shell(command, output="", failed=False, refused=False):
    return tool("Bash", output, failed, refused, command=command)


def write(path, content="x", **result):
    return tool("Write", file_path=f"/workspace/{path}", content=content, **result)


def records(*events):
    """An event is a `tool`, or a string for the agent's words."""
    for number, event in enumerate(events):
        if isinstance(event, str):
            yield {"type": "assistant", "message": {"content": [{"type": "text", "text": event}]}}
            continue
        name, arguments, output, failed, refused = event
        id = f"toolu_{number}"
        use = {"type": "tool_use", "id": id, "name": name, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
        meta = [{"id": id, "refused_by": "hook"}] if refused else []
        yield {"type": "assistant", "message": {"content": [use]}}
        yield {"type": "user", "message": {"content": [result]}, "tool_result_meta": meta}


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


def stream(*events, ending=SUCCESS):
    return lines(INIT, *records(*events), ending)


def trace(*events):
    return read_trace(stream(*events).encode())
