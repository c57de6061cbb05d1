"""Runs a proposer over a folder of tasks, and says how it did.

suite                   the tasks of a folder, and which of them are wanted
pool, tenant, room      tasks spread over GPUs, several on each as far as its memory goes
arms, run, task_run     the memories to compare, the whole run, and one task's session
results, scores         what is stored and merged, and the figures that follow from it
bandwidth               the yardstick of memory-bound tasks
tables, plot            those figures for people
experiment              whether memory pays, from recorded evaluations
"""
