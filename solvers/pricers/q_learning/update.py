"""The Q update, equation (2) of the survey by Dollinger et al. It takes numbers, arrays or tensors."""

from typing import Any

from numba.extending import register_jitable


@register_jitable
def q_target(reward: Any, discount: Any, best_next: Any) -> Any:
    """What an action was worth, by one step of experience. After an episode's last step, `discount` is 0."""
    return reward + discount * best_next


@register_jitable
def q_update(value: Any, rate: Any, reward: Any, discount: Any, best_next: Any) -> Any:
    """`value`, moved towards the target by the share `rate`."""
    return value + rate * (q_target(reward, discount, best_next) - value)
