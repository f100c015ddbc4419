"""Bots that follow rules of thumb, and the parts that they share."""

from gridwar_env.agents.compiled import Bot

from . import allocations, allocator, front_goal, greedy, hold, random, rush, scenario, sector

SCRIPTED = {
    "hold": Bot(hold),
    "random": Bot(random),
    "rush": Bot(rush),
    "greedy": Bot(greedy),
    "front_goal": Bot(front_goal, front_goal.FrontGoalOptions),
    "allocator": Bot(allocator, allocations.AllocationOptions),
    "sector": Bot(sector, allocations.AllocationOptions),
    "scenario": Bot(scenario, scenario.ScenarioOptions),
}
