"""An agent's action values at one step, and who makes the move there."""

from typing import Any

from gridwar_env.checks import InputError
from gridwar_env.viewer.credits import HUMAN
from gridwar_env.viewer.plan import NOT_ON_OFFER, Plan
from gridwar_env.viewer.rehearsal import Seated
from gridwar_env.viewer.session import Session


def view_of(session: Session, step: int, plan: Plan) -> dict[str, Any]:
    """The agent's view of a step, as JSON. `choice` is its move, if no record has that."""
    timeline = session.timeline
    _, game = timeline.around(step)
    if game.over:
        raise InputError("The game is over.")
    if plan.seer(game) not in (None, game.player):
        raise InputError("The fog hides the other side's view.")

    chosen = plan.agents[game.player]
    if is_new := step == timeline.length and not timeline.sealed:
        mover, name = plan.mover(game) or HUMAN, chosen or plan.helper
    else:
        mover = timeline.credits.next_mover(game) or HUMAN
        shown = chosen if timeline.sealed else None if mover == HUMAN else mover
        name = plan.helper if shown is None else shown
    if name == NOT_ON_OFFER or name not in session.lineup.names:
        return {"mover": mover}

    who = Seated(name, game.player)
    values, unknown, cause, progress = session.players.view(who, step)
    view: dict[str, Any] = {"mover": mover, "agent": name, "progress": progress}
    view |= {"unknown": unknown, "cause": cause}
    if values:
        view |= {"kind": values.kind, "scores": values.scores}
        view["is_unconfirmed"] = session.players.is_unconfirmed(who, step)
        if values.choice is not None and (is_new or mover != name or step == timeline.length):
            view["choice"] = values.choice
    return view
