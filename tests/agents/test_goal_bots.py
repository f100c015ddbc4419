import gridwar_env as gw
from tests.boards import drawn, moves_of

HOLD, UP, RIGHT, DOWN, LEFT = gw.Direction


def test_front_goal_goes_for_the_weak_cell():
    board = """
        x.  x.    o9  o.
        x.  [x3]  o9  o.
        x.  x.    o1  o.
        x.  x.    o9  o.
        """
    assert moves_of("front_goal", drawn(board)) == {DOWN}


def test_front_goal_prefers_a_supply_cut_to_another_weak_cell():
    board = """
        x.  o.  o1    o.  o.
        x.  x.  [x4]  o1  o.
        x.  x.  x.    o.  o.
        x.  x.  x.    o.  o.
        x.  x.  x.    o.  o.
        """
    assert moves_of("front_goal", drawn(board)) == {UP}


def test_front_goal_gathers_stacks_on_a_target_that_neither_can_take():
    board = """
        x.  x.  o9  o9
        x.  {}  o9  o9
        x.  {}  o4  o9
        x.  x.  o9  o9
        """
    assert moves_of("front_goal", drawn(board.format("x4", "[x4]"), last=True)) == {HOLD}
    assert moves_of("front_goal", drawn(board.format("[x4]", "x4*"))) == {DOWN}


def test_the_tree_search_avoids_a_capture_that_a_local_reply_punishes():
    board = """
        x.  o.  {}    o.  o.  o.
        x.  x.  [x4]  x.  x.  x.
        o.  o.  o1    o.  x.  x.
        o.  o.  o.    o.  x.  x.
        o.  o.  o.    o.  x.  x.
        o.  o.  o.    o.  o.  o.
        """
    # Leaving the corridor lets a stack that is still to move cut off all the land to the right.
    threatened, safe = drawn(board.format("o4*")), drawn(board.format("o4"), last=True)
    assert moves_of("front_goal", threatened) == {DOWN}
    assert moves_of("front_goal_duel_tree_x", threatened) == {HOLD}
    assert moves_of("front_goal_duel_tree_x", safe) == {DOWN}
