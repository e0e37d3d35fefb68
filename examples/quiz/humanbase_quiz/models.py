from humanbase import LiveRun, ModelLoop, RecordedModel, Result
from humanbase_quiz import question_in
from sessions import Conditions


class QuizLoop(ModelLoop):
    async def play(self, run: LiveRun, conditions: Conditions, model: RecordedModel) -> Result:
        question = question_in(conditions, run.item)
        # The model is told what people are told.
        return question.mark(await model.ask(question.text, self.benchmark.training().introduction))
