"""The native search that fills a table: Dijkstra's algorithm from the goal, with a ring of buckets for OPEN.

An abstract state is one word. Its low bits are its index in the table, which is its digits as a number in mixed
radix. Above them lie the same digits as bit fields, so nothing is ever divided, and a move is a few additions.

For each *group* of neighbouring fields, and each value of those bits, there is a set of the operators that allow it.
Those that apply to a state are an intersection. An entry is 0 until its state is reached, then the distance plus one.
"""

from prodsys.heuristics.patterns.projection import INDEX_BITS
from prodsys.native.machine import Bytes, Ints, Record, load_shared, rarely, trailing_zeros
from prodsys.native.memory import Memory
from prodsys.search.outcomes import Stopped

BATCH = 256  # children whose entries are fetched together
_INDEX = (1 << INDEX_BITS) - 1
_UNREACHED = 2**31 - 1
_FARTHEST = 2**30  # so that an entry of four bytes is always enough
_ADDRESS, _COUNT, _ROOM, BUCKET = range(4)


class Job(Record):
    stopped: int  # first, so that its address is the record's
    work: int  # what is left
    memory: Memory
    features: int
    radixes: Ints  # for each feature: how many digits it has, and what a digit of 1 adds to a state
    goals: Ints  # for each region and feature: how many digits, then what each adds to a state
    goal_count: int
    groups: Ints  # for each: its shift and mask, and where its sets begin
    group_count: int
    sets: Ints
    words: int  # in a set
    applicable: Ints
    operators: Ints  # the place in `steps` of each
    steps: Ints  # a cost, how many fields change, and for each its shift, its mask and the place of its differences
    differences: Ints  # by digit, what to add to the state
    children: Ints  # each a state and a cost
    buckets: Ints
    ring: int  # one less than their number, which is a power of two above every cost
    ceiling: int  # the greatest distance that an entry can hold
    reached: int
    total: int  # of the distances of those reached
    horizon: int  # if the search was cut short, no state that it had not settled is nearer; else -1
    to_saturate: int  # how many operators there are, if `needed` is wanted
    needed: Ints  # by operator, the most that it takes off a distance

    def seed(self, table: Bytes) -> None:
        goal = self.goals
        for _ in range(self.goal_count):
            volume, first = 1, goal
            for _ in range(self.features):
                volume *= goal[0]
                goal = goal.at(goal[0] + 1)
            self.work -= volume * self.features
            for number in range(volume if self.work >= 0 else 0):
                state, rest, choices = 0, number, first
                for _ in range(self.features):
                    state += choices[1 + rest % choices[0]]
                    rest //= choices[0]
                    choices = choices.at(choices[0] + 1)
                self.offer(table, state, 0)

    def settle(self, table: Bytes, bucket: Ints, distance: int) -> None:
        """Expand a bucket, which moves that cost nothing add to as it goes."""
        done = 0
        while done < bucket[_COUNT] and self.work >= 0:
            if load_shared(bucket.moved(self.address)):
                raise Stopped
            states = bucket.moved(bucket[_ADDRESS])
            last = min(bucket[_COUNT], done + BATCH)
            count = settled = 0
            for upcoming in range(done, min(last, done + BATCH // 4)):
                table.at(states[upcoming] & _INDEX).prefetch()
            while done < last and count < BATCH:
                if table[states[done] & _INDEX] == distance + 1:
                    count = self.expand(table, states[done], count)
                    settled += 1
                done += 1
            for child in range(count):
                self.offer(table, self.children[2 * child], distance + self.children[2 * child + 1])
            self.reached += settled
            self.total += settled * distance
            self.work -= count + settled * (1 + self.words * self.group_count // 4)
        bucket[_COUNT] = 0

    def expand(self, table: Bytes, state: int, count: int) -> int:
        groups, sets, words, group_count = self.groups, self.sets, self.words, self.group_count
        operators, steps, differences, children = self.operators, self.steps, self.differences, self.children
        applicable, first = self.applicable, count
        for group in range(group_count):
            applicable[group] = groups[3 * group + 2] + (state >> groups[3 * group] & groups[3 * group + 1]) * words
        for word in range(words):
            bits = sets[applicable[0] + word]
            for group in range(1, group_count):
                bits &= sets[applicable[group] + word]
            while bits:
                children[2 * count] = operators[word << 6 | trailing_zeros(bits)]
                bits &= bits - 1
                count += 1
        for number in range(first, count):
            step, child = steps.at(children[2 * number]), state
            for change in range(step[1]):
                field = step.at(2 + 3 * change)
                child += differences[field[2] + (state >> field[0] & field[1])]
            children[2 * number], children[2 * number + 1] = child, step[0]
            table.at(child & _INDEX).prefetch()
        return count

    def offer(self, table: Bytes, state: int, distance: int) -> None:
        """Whether the way is better is as good as random, so there is no branch on it."""
        known = (table[state & _INDEX] - 1) & _UNREACHED
        bucket = self.buckets.at((distance & self.ring) * BUCKET)
        if distance > self.ceiling and known == _UNREACHED:
            raise OverflowError
        if bucket[_COUNT] == bucket[_ROOM]:
            self.grow(bucket)
        table[state & _INDEX] = min(known, distance) + 1
        bucket.moved(bucket[_ADDRESS])[bucket[_COUNT]] = state
        bucket[_COUNT] += distance < known

    def saturate(self, table: Bytes, size: int) -> None:
        """Expand each state of the finished table once more. Each operator's number now stands in for its cost."""
        for operator in range(self.to_saturate):
            self.steps[self.operators[operator]] = operator
        for index in range(size):
            if table[index] > self.ceiling:
                continue
            if load_shared(self.needed.moved(self.address)):
                raise Stopped
            state, rest = 0, index
            for feature in range(self.features):
                state += rest % self.radixes[2 * feature] * self.radixes[2 * feature + 1]
                rest //= self.radixes[2 * feature]
            for child in range(self.expand(table, state, 0)):
                operator, farther = self.children[2 * child + 1], table[self.children[2 * child] & _INDEX]
                self.needed[operator] = max(self.needed[operator], farther - table[index])

    @rarely
    def grow(self, bucket: Ints) -> None:
        bucket[_ROOM] = 4 * bucket[_ROOM] + 1024
        bucket[_ADDRESS] = self.memory.resized(bucket.moved(bucket[_ADDRESS]), bucket[_ROOM]).address


def fill(job: Job, table: Bytes, size: int) -> int:
    """Leaves distances in the table, and `ceiling + 1` where there is no way. The table may be `Ints32` as well."""
    job.seed(table)
    distance, idle = 0, 0
    while idle <= job.ring and job.work >= 0:
        bucket = job.buckets.at((distance & job.ring) * BUCKET)
        idle = 0 if bucket[_COUNT] else idle + 1
        job.settle(table, bucket, distance)
        if distance >= _FARTHEST:
            job.work = -1
        if job.work >= 0:
            distance += 1
    job.horizon = min(distance, job.ceiling) if job.work < 0 else -1
    unknown = job.horizon if job.work < 0 else job.ceiling + 1
    for index in range(size):
        table[index] = min((table[index] - 1) & _UNREACHED, unknown)
    if job.to_saturate and job.horizon < 0:
        job.saturate(table, size)
    return 0
