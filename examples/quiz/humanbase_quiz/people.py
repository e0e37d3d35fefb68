from humanbase import HumanbaseApp, LiveRun, PromptDialog, Result, Screens
from humanbase_quiz import question_in
from sessions import Conditions


class QuizScreens(Screens):
    async def play_item(self, app: HumanbaseApp, run: LiveRun, conditions: Conditions) -> Result | None:
        question = question_in(conditions, run.item)
        dialog = PromptDialog(
            "Question",
            question.text,
            "Submit",
            lambda text: None if text else "Type an answer.",
            cancel="Stop for now",
        )
        answer = await app.push_screen_wait(dialog)
        return None if answer is None else question.mark(answer)
