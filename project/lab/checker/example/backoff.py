def waits(retries, budget):
    """A list of the seconds to wait before each retry: 1, 2, 4 and so on.

    It ends early rather than let the waits add up to more than the budget.
    """
    raise NotImplementedError
