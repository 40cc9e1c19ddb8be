"""Train a small convolutional policy with MaskablePPO, and score it beside the built-in strategies.

It needs the sb3 extra. Run it as `python train_ppo.py`.
"""

import argparse

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import nn

import minesweeper_np as ms
from minesweeper_np.envs.sb3 import MinesweeperVecEnv

SHAPE, MINES = (6, 6), 4
BOARDS, WIDTH = 256, 24
TRAINING_SEED, TEST_SEED = 1000, 1  # training takes the seeds from 1000 to 1000 + BOARDS - 1


class Network(nn.Module):
    """Three convolutions give a score for each cell, and their mean feeds the value estimate.

    The same weights serve every cell, so a pattern that is learned in one place is known in all.
    """

    latent_dim_pi, latent_dim_vf = SHAPE[0] * SHAPE[1], WIDTH

    def __init__(self):
        super().__init__()
        layers = []
        for channels in (10, WIDTH, WIDTH):
            layers += [nn.Conv2d(channels, WIDTH, 3, padding=1), nn.ReLU()]
        self.body, self.scores = nn.Sequential(*layers), nn.Conv2d(WIDTH, 1, 1)

    def forward(self, flattened):
        features = self.body(flattened.reshape(-1, 10, *SHAPE))
        return self.scores(features).flatten(1), features.mean(dim=(2, 3))

    def forward_actor(self, flattened):
        return self(flattened)[0]

    def forward_critic(self, flattened):
        return self(flattened)[1]


class ConvolutionalPolicy(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self):
        self.mlp_extractor = Network()

    def _build(self, lr_schedule):
        super()._build(lr_schedule)
        self.action_net = nn.Identity()  # the network's scores are already one per action


def train(steps):
    # A click is judged mostly by whether it was safe, which is far quicker to learn than a win.
    rewards = {"win": 1, "loss": -1, "safe": 0.1, "progress": 0}
    envs = MinesweeperVecEnv(
        BOARDS, SHAPE, MINES, start=True, observation="one_hot", rewards=rewards
    )
    model = MaskablePPO(
        ConvolutionalPolicy,
        envs,
        learning_rate=lambda remaining: 0.005 * max(remaining, 0),  # the last rollout overshoots
        n_steps=8,
        batch_size=256,
        n_epochs=2,
        gamma=0.3,
        seed=TRAINING_SEED,
    )
    return model.learn(steps)


def score(model, games):
    @ms.batched
    def trained(views, mines, context):
        masks = (views == ms.Cell.COVERED).reshape(len(views), -1)
        return model.predict(ms.one_hot(views), action_masks=masks, deterministic=True)[0]

    strategies = [trained, "random", "simple", "greedy"]
    return ms.compare(strategies, SHAPE, MINES, games=games, seed=TEST_SEED)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=200_000, help="clicks to train on")
    parser.add_argument("--games", type=int, default=10_000, help="games to score on")
    args = parser.parse_args(arguments)
    torch.set_num_threads(1)  # the network is too small to gain from more
    comparison = score(train(args.steps), args.games)
    for name in ("random", "trained", "simple", "greedy"):
        low, high = comparison[name].interval
        print(f"{name:8} wins {comparison[name].win_rate:6.1%}  ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
