def waits(retries, budget):
    found = []
    for retry in range(retries):
        wait = 2**retry
        if sum(found) + wait > budget:
            break
        found.append(wait)
    return found
