"""An agent's action values at one step, and who makes the move there."""

from typing import Any

from gridwar_env.checks import InputError
from gridwar_env.viewer.credits import HUMAN
from gridwar_env.viewer.plan import NOT_ON_OFFER, Plan
from gridwar_env.viewer.session import Session


def view_of(session: Session, step: int, plan: Plan) -> dict[str, Any]:
    """The agent's view of a step, as JSON. `choice` is its next move, where that is known."""
    timeline, players = session.timeline, session.players
    _, game = timeline.around(step)
    if game.over:
        raise InputError("The game is over.")
    if plan.seer(game) not in (None, game.player):
        raise InputError("The fog hides the other side's view.")

    chosen = plan.agents[game.player]
    if step == timeline.length and not timeline.sealed:
        mover, name = plan.mover(game) or HUMAN, chosen or plan.helper
        player = players.playing(name, game.player)
    else:
        mover = timeline.credits.next_mover(game) or HUMAN
        shown = chosen if timeline.sealed else None if mover == HUMAN else mover
        name = plan.helper if shown is None else shown
        if name == NOT_ON_OFFER or name not in session.lineup.names:
            return {"mover": mover}
        player = players.looking_back(name, game.player)

    view: dict[str, Any] = {"mover": mover, "agent": name}
    if values := player.action_values(game):
        view |= {"kind": values.kind, "scores": values.scores}
        # No `choice` for a recorded move, as the RNG has moved on, or from a user's `explain`.
        is_recorded = mover == name and (step < timeline.length or timeline.sealed)
        if not is_recorded and values.choice is not None:
            view["choice"] = values.choice
    return view
