"""Does memory pay? Counts the evaluations that each policy needs to come near the best known time.

table       a task's recorded evaluations
survey      records the moves around the best kernels, favouring no policy
training    the gains that a survey teaches
orders      the best fixed order of the skills
replay      one real session whose evaluator reads the table
trial       every policy on every held-out task, over seeds
summary     means, ratios and their intervals
"""
