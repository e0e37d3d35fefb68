"""How a study's items were drawn, in the words of a methods section."""

from sessions import Study
from sessions.assignment import assignment_of
from sessions.people import is_pilot, participants
from sessions.protocol import PROTOCOL
from sessions.values import Json
from sim_core.units import counted


def describe_draw(study: Study) -> list[str]:
    """How items were chosen and dealt, under the protocol versions that people were invited on."""
    sentences: dict[str, None] = {}
    assignments = [assignment_of(study, player) for player in participants(study) if not is_pilot(player)]
    drawn = {(part.benchmark, one.protocol) for one in assignments if one for part in one.parts}
    for benchmark, version in sorted(drawn):
        if record := study.records.latest(PROTOCOL, version):
            describe = _describe_seeds if benchmark == "cfo" else _describe_tasks
            sentences[describe(record.data[benchmark])] = None
    if not sentences:
        return []
    dealing = (
        "Items were assigned at invitation by a seeded procedure that deals the least covered items first "
        "and counterbalances their order, and were never redrawn."
    )
    return [*sentences, dealing]


def _describe_seeds(cfo: Json) -> str:
    return (
        f"Each person was assigned {cfo['runs_per_person']} of {counted(len(cfo['seeds']), 'seed')} of the "
        f"{cfo['scenario']} scenario, aiming at {cfo['people_per_seed']} per seed."
    )


def _describe_tasks(web: Json) -> str:
    if web["tasks"]:
        pool = (
            f"{counted(len(web['tasks']), 'task')} that the coordinator chose from the {web['suite']} suite"
        )
    else:
        terms = [f"seed {web['sample_seed']}", "stratified by site and kind", "known faulty tasks left out"]
        terms += ["one per template"] if web["one_per_template"] else []
        terms += [f"only {', '.join(web[key])}" for key in ("only_sites", "only_kinds") if web[key]]
        drawn = f"drawn at random from the {web['suite']} suite ({'; '.join(terms)})"
        pool = f"{counted(web['sample'], 'task')} {drawn}"
    aim = f"aiming at {web['people_per_task']} per task"
    return f"Each person was assigned {web['tasks_per_person']} of {pool}, {aim}."
