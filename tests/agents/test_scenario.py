import gridwar_env as gw
from tests.boards import drawn, moves_of

HOLD, UP, RIGHT, DOWN, LEFT = gw.Direction
INTRUDER = """
    x.  x.  x.    o.  o.  o.
    x.  x.  x.    o.  o.  o.
    o1  x.  [x5]  x.  o.  o.
    x.  x.  x.    o.  o.  o.
    x.  x.  x.    o.  o.  o.
    x.  x.  x.    o.  o.  o.
    """


def test_guardian_turns_back_where_raider_runs_on():
    assert moves_of("scenario:personality=guardian", drawn(INTRUDER)) == {LEFT}
    assert moves_of("scenario:personality=raider", drawn(INTRUDER)) == {RIGHT}


def test_a_random_personality_differs_between_games_and_lasts_through_one():
    game = drawn(INTRUDER)
    assert moves_of("scenario", game, seeds=40) == {LEFT, RIGHT}
    for seed in range(20):
        agent = gw.make_agent("scenario", seed)
        assert len({agent.act(game) for _ in range(10)}) == 1


def test_guardian_retakes_the_cell_that_cut_its_supply():
    game = drawn(
        """
        x.  x.  o.  o.    o.  o.
        x.  x.  o2  [x5]  o.  o.
        x.  x.  o.  o.    o.  o.
        x.  x.  o.  o.    o.  o.
        x.  x.  o.  o.    o.  o.
        x.  x.  o.  o.    o.  o.
        """
    )
    assert moves_of("scenario:personality=guardian", game) == {LEFT}


def test_brawler_attacks_an_intruder_first_and_then_the_weakest():
    board = "x. {} o. o. \n x. [x9] o2 o. \n x. x. o. o. \n x. x. o. o."
    assert moves_of("scenario:personality=brawler", drawn(board.format("o4"))) == {UP}
    board = "x. x. o1 o. \n x. x. [x9] o2 \n x. x. o3 o. \n x. x. o. o."
    assert moves_of("scenario:personality=brawler", drawn(board)) == {UP}
    assert moves_of("scenario:personality=raider", drawn(board)) == {RIGHT}


def test_infiltrator_goes_round_a_strong_stack():
    game = drawn(
        """
        x.  x.  [x3]  o.  o20  o.
        x.  x.  x.    o.  o.   o.
        x.  x.  x.    o.  o.   o.
        x.  x.  x.    o.  o.   o.
        x.  x.  x.    o.  o.   o.
        x.  x.  x.    o.  o.   o.
        """
    )
    assert moves_of("scenario:personality=infiltrator", game) == {DOWN}
    assert moves_of("scenario:personality=raider", game) == {RIGHT}
