"""Auto's rules, written slowly and plainly: sets of cells, and everything worked out afresh."""

import itertools

import numpy as np


def cells(coords, cube, capacity):
    """The rows of each cell. A box is halved, one axis after another, until it holds few enough."""
    ticks = ((coords - cube.origin) * (1 / cube.tick)).astype(np.int64)

    def split(rows, depth):
        if len(rows) <= capacity or (ticks[rows] == ticks[rows[0]]).all():
            return [rows] if len(rows) else []
        level, axis = divmod(depth, coords.shape[1])
        upper = (ticks[rows, axis] >> (cube.bits - 1 - level)) & 1 == 1
        return split(rows[~upper], depth + 1) + split(rows[upper], depth + 1)

    return split(np.arange(len(coords)), 0), ticks


def levels(centres, reach):
    """The smoothed level at single points that fill every axis, with 0 as the highest."""
    between = np.linalg.norm(centres[:, None] - centres, axis=2)
    near, distances = np.argsort(between)[:, :13], np.sort(between)[:, :13]
    spacings = np.sqrt((distances[:, :9] ** 2).mean(axis=1))
    dimension = np.log(12.75 / 3) / np.median(np.log(distances[:, 12] / distances[:, 3]))
    level = -np.clip(dimension, 1, centres.shape[1]) * np.log(spacings)
    lengths = distances / np.minimum(spacings[:, None], spacings[near])
    for _ in range(3):
        level = np.average(level[near], axis=1, weights=(1 + (lengths / reach) ** 4) ** -2.0)
    return level - level.max()


def peaks(field, climb):
    """The peak that each cell reaches."""
    peak = {}
    for cell in np.argsort(-field.levels, kind="stable"):
        peak[cell] = cell
        for rank in range(1, climb + 1):
            other = field.near[cell, rank]
            longest = (15 if rank <= 2 else 1.5) * field.spacings[other]
            if other in peak and field.distances[cell, rank] < longest:
                peak[cell] = peak[other]
                break
    return np.array([peak[cell] for cell in range(len(peak))])


def border(field, first, second, rule):
    """The strength, level, number, strongest and shortest of the links between two masks."""
    links = (first[:, None] & second[field.near]) | (second[:, None] & first[field.near])
    starts, ends = np.nonzero(links)[0], field.near[links]
    lower = np.minimum(field.levels[starts], field.levels[ends])
    strengths = field.strengths[links] * np.exp(rule.level_power * lower)
    level = strengths @ (field.levels[starts] + field.levels[ends]) / 2
    lengths = field.distances[links] / np.minimum(field.spacings[starts], field.spacings[ends])
    return strengths.sum(), level, links.sum(), strengths.max(), lengths.min()


def joins(field, basin_of, rule):
    """The order in which groups join when no test ever objects."""
    group_of, order = basin_of.copy(), []

    def rank(pair):
        masks = [group_of == group for group in pair]
        means = [np.average(field.levels[mask], weights=field.masses[mask]) for mask in masks]
        return (
            np.log(border(field, *masks, rule)[0])
            - rule.level_power * rule.peak_share * min(field.levels[mask].max() for mask in masks)
            - rule.size_power * np.log(min(mask.sum() for mask in masks))
            - rule.unlike * abs(means[0] - means[1])
        )

    while pairs := {
        (min(row[0], other), max(row[0], other))
        for row in group_of[field.near].tolist()
        for other in row
        if other != row[0]
    }:
        order.append(max(pairs, key=rank))
        group_of[group_of == order[-1][1]] = order[-1][0]
    return order


def bend(field, members):
    """Mean log density, above that of a Gaussian with the same covariance."""
    covariance = np.cov(field.centres[members].T, bias=True)
    entropy = np.linalg.slogdet(2 * np.pi * np.e * covariance)[1] / 2
    return field.densities[members].mean() - np.log(members.sum()) + entropy


def strip_score(field, sides, centre, radius, ratio, search):
    """The best score over all balls, tubes and strips. `sides` are two masks of single points."""
    offsets, best = field.centres - centre, -2.0
    while True:
        ball = np.linalg.norm(offsets, axis=1) < radius
        if min((side & ball).sum() for side in sides) < 4 or ball.sum() < 10:
            return best
        axis = offsets[sides[1] & ball].mean(axis=0) - offsets[sides[0] & ball].mean(axis=0)
        along = offsets @ axis / np.linalg.norm(axis)
        across = ((offsets**2).sum(axis=1) - along**2) / radius**2
        walls = np.linspace(-0.8, 0.8, 17) * radius
        below = ((walls - along[:, None]) / (2 * field.widths[:, None]) + 0.5).clip(0, 1)
        for tube, width in itertools.product((0.56, 0.32), (1, 2, 4)):
            shares = np.diff(below) * (ball & (across < tube**2))[:, None]
            for start in range(7 - width, 10):
                score, high = min(
                    _side_score(shares, across, sides[side], side, start, width, ratio)
                    for side in range(2)
                )
                if score > 0:
                    chance = np.sqrt(2 * np.log(1 + np.sum(sides) / high))
                    best = max(best, score * field.evenness - search * chance)
        radius *= 0.65


def _side_score(shares, across, members, side, start, width, ratio):
    valley = shares[:, start : start + width].sum(axis=1)
    low, scores = valley.sum(), [(0.0, 0.0)]
    for times in (1, 2):
        span = times * width
        firsts = range(start + width, 17 - span) if side else range(start - span + 1)
        runs = [shares[:, first : first + span].sum(axis=1) * members for first in firsts]
        if runs and (fullest := max(runs, key=np.sum)).any():
            wide = np.average(across, weights=fullest)
            narrow = (valley @ across + 1.25 * wide) / (low + 1.25)
            high = fullest.sum() / times * min(np.sqrt(narrow / wide), 1)
            scores.append(
                (2 * ((high * ratio) ** 0.5 - (low + 0.4) ** 0.5) / (1 + 1 / times) ** 0.5, high)
            )
    return max(scores)
