"""How a model plays a benchmark. `Benchmark.model_loop` names a subclass of `ModelLoop`."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from humanbase.benchmark.interface import Benchmark
from humanbase.benchmark.live_run import LiveRun
from humanbase.benchmark.run_data import Result
from humanbase.errors import UserError
from humanbase.models.batch import Batch
from humanbase.models.client import ModelClient
from humanbase.models.errors import FatalModelError, ModelFaultError
from humanbase.models.events import MODEL_CALL, MODEL_FAULT, Message, ModelCall, ModelFault, ModelReply
from humanbase.models.jobs import Job
from humanbase.models.spending import Usage
from sessions import Run, Study
from sessions.record.runs import Conditions, Purpose
from sessions.record.values import Json


class RecordedModel:
    """The model of one run. Each reply is committed before it is returned.

    A resumed run is played again from its start, and gets the recorded replies for as long as there are any.
    """

    call_type: type[ModelCall] = ModelCall
    fault_type: type[ModelFault] = ModelFault

    def __init__(self, study: Study, run: LiveRun, client: ModelClient) -> None:
        self.usage = Usage()
        # Values for the fields that `call_type` and `fault_type` add.
        self.position: Json = {}
        self._run = run
        self._client = client
        self._tools: Sequence[Json] = ()
        self._recorded = deque(ModelCall.read(event.data) for event in study.runs.events(run.id, MODEL_CALL))
        self.first_call = self._recorded[0] if self._recorded else None

    async def ask(self, question: str, instructions: str = "") -> str:
        """The model's answer, in a conversation of its own."""
        conversation = [{"role": "system", "content": instructions}] if instructions else []
        return (await self.reply(conversation, [{"role": "user", "content": question}])).text

    async def reply(
        self, conversation: list[Message], news: list[Message], tools: Sequence[Json] = ()
    ) -> ModelReply:
        """Add `news` to the conversation, and get the model's reply."""
        if self._recorded:
            call = self._recorded.popleft()
        else:
            completion = await self._client.ask([*conversation, *news], tools)
            first = not self.usage.calls and conversation
            once = {"system": conversation[0]["content"], "tools": tools} if first else {}
            if list(tools) != list(self._tools):
                once["tools"] = tools
            call = self.call_type.read({**self.position, **once, "prompt": news, **completion.model_dump()})
            self._run.note_event(MODEL_CALL, call)
        conversation += call.prompt
        self._tools = tools
        self.usage.add(call)
        return call.reply

    @contextmanager
    def playing(self) -> Iterator[None]:
        """Run the clock. After an error the run stays open, and a failed call is recorded."""
        self._run.start_clock()
        try:
            yield
        except (ModelFaultError, FatalModelError) as error:
            self._run.note_event(MODEL_FAULT, self.fault_type(error=str(error), **self.position))
            raise
        finally:
            self._run.close()


class ModelLoop:
    """Most benchmarks need to write only `play`."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark

    async def play(self, run: LiveRun, conditions: Conditions, model: RecordedModel) -> Result:
        """Play the item `run.item` and return its result. The token counts are added to it."""
        raise NotImplementedError

    def describe(self, run: Run, grade: str | None) -> str:
        """How a run ended, for the line that `humanbase run` prints."""
        return (grade or self.benchmark.verdict(run) or run.status).replace("_", " ")

    def jobs(self, study: Study, items: Sequence[str] | None, purpose: Purpose) -> list[Job]:
        """These items, or else all that the protocol scores, under today's conditions."""
        pool, conditions = self.benchmark.pool(study).items, self.benchmark.conditions(study)
        if unknown := sorted(set(items or ()) - set(pool)):
            raise UserError(
                f"The protocol has no {self.benchmark.item_name} {unknown[0]!r} for {self.benchmark.name}; "
                f"choose among {', '.join(pool[:10])}{' and others' if pool[10:] else ''}."
            )
        return [Job(conditions, item, purpose) for item in dict.fromkeys(pool if items is None else items)]

    async def play_jobs(self, batch: Batch, jobs: Sequence[Job]) -> None:
        """Override this to set up what all runs share, such as a browser."""
        await batch.run(jobs, self.play_job)

    async def play_job(self, batch: Batch, job: Job) -> str:
        """Open or resume the job's run, play it to its end, and return its id."""
        run = LiveRun.open(batch.study, batch.player, job.item, job.conditions, job.purpose, batch.provenance)
        model = RecordedModel(batch.study, run, batch.client)
        with model.playing():
            result = await self.play(run, job.conditions, model)
            run.finish(result.model_copy(update=model.usage.counts().stored()))
        return run.id
