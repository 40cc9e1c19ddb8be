"""Train a small language model on Minesweeper questions for a few steps, on a CPU."""

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from minesweeper_np import language

asked = language.questions(64, (4, 4), 3, ask="move", difficulty=1, seed=1)
for question in asked:  # so small a model names a cell only if its answer is begun for it
    question["prompt"] += "\n\n<answer>("

GRPOTrainer(
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    reward_funcs=language.reward,
    train_dataset=Dataset.from_list(asked),
    args=GRPOConfig(
        max_steps=4,
        per_device_train_batch_size=4,
        num_generations=4,
        max_completion_length=6,
        logging_steps=1,
        save_strategy="no",
        use_cpu=True,
        bf16=False,
    ),
).train()
