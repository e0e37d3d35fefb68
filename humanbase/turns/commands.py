"""Checking a command against its schema, before an environment sees it."""

import json
from collections.abc import Mapping

from humanbase.turns.environment import EnvironmentFaultError, RefusedError
from sessions.record.values import Json

_LONGEST_PROBLEM = 500


def checked_command(command: object, schemas: Mapping[str, Json]) -> Json:
    """The command, or a `RefusedError` that says what is wrong with it."""
    # It takes 0.1 s to import.
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from referencing import Registry

    name = command.get("command") if isinstance(command, dict) else None
    if not isinstance(command, dict) or not isinstance(name, str):
        raise RefusedError('A command is a JSON object with its name under the key "command".')
    if name not in schemas:
        raise RefusedError(f"There is no command {name[:100]!r}; choose among {', '.join(schemas)}.")
    try:
        json.dumps(command, allow_nan=False, ensure_ascii=False).encode()
    except UnicodeError:
        raise RefusedError("The command holds half of a character; send whole ones.") from None
    except ValueError:
        raise RefusedError("The command holds a number that is not finite; give an ordinary one.") from None
    arguments = {key: value for key, value in command.items() if key != "command"}
    # An argument that is misspelt must not be passed over in silence.
    schema = {"additionalProperties": False, **schemas[name]}
    try:
        # With an empty registry, no reference is fetched from the network.
        problem = best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(arguments))
    except Exception as error:
        cause = str(error).partition("\n")[0][:_LONGEST_PROBLEM]
        raise EnvironmentFaultError(f"The schema of the command {name} is not valid ({cause}).") from None
    if problem:
        where = ".".join(map(str, [name, *problem.absolute_path]))
        raise RefusedError(f"In {where}, {problem.message[:_LONGEST_PROBLEM]}.")
    return command
