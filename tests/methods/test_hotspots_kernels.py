"""Each step of Hot spots against its plain transcription."""

from functools import cache

import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal
from reference import hotspots as plain
from scipy.stats import false_discovery_control

from gridlens.engine.compute.progress import UNWATCHED
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.constants import CONSTANTS as C
from gridlens.engine.methods.hotspots import ball as balls
from gridlens.engine.methods.hotspots import clumping, evidence, fit, gaussian, search
from gridlens.engine.methods.hotspots.detection import detect_spots, survey_spots
from gridlens.engine.methods.hotspots.model import FIT, Prior, Spots, make_pattern
from gridlens.engine.methods.hotspots.seeds import find_seeds
from gridlens.engine.methods.trace import NOISE

SCENES = [(2, "even"), (3, "weighted"), (6, "even"), (2, "globe"), (2, "hill"), (2, "discs")]
every_width = pytest.mark.parametrize("axes", [2, 3, 6])
every_scene = pytest.mark.parametrize("key", SCENES, ids=str)
every_space = pytest.mark.parametrize(
    ("axes", "globe"), [(2, False), (3, False), (6, False), (3, True), (5, True)]
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@cache
def scene(columns, kind, count=5):
    """Spots of 70 points, two of them side by side, on a background of 2,000."""
    rng = np.random.default_rng(columns)
    centres = rng.uniform(-30, 30, (5, columns))
    centres[1], centres[2] = centres[0] + 6 / np.sqrt(columns), 0
    spots = [rng.normal(at, rng.uniform(0.6, 1.2, columns), (70, columns)) for at in centres]
    hill = [rng.normal(0, 8, (1200, columns))[:650] * 0.75] * (kind == "hill")
    values = np.vstack([rng.uniform(-50, 50, (2000, columns)), *spots[:count], *hill])
    weights = rng.uniform(0.5, 1.5, len(values)) if kind == "weighted" else None
    points = make_points(values, Geometry(geographic=kind == "globe"), weights)
    steps, radius = np.zeros(points.coords.shape[1]), 2.0 if kind == "discs" else None
    survey = survey_spots(points, steps, radius, C, UNWATCHED)
    return detect_spots(survey, C.significance, C, UNWATCHED)


def pattern_of(places, weights=None, globe=False, step=1e-12):
    return make_pattern(places, weights, np.full(places.shape[1], step), 1.0, globe, UNWATCHED)


def tilted(rng, axes, globe):
    """A pattern, the vertical at one place, the horizontal there, and a covariance along that."""
    pattern, place = pattern_of(rng.normal(size=(9, axes)), globe=globe), rng.normal(size=axes)
    up = np.r_[place[:3] / np.linalg.norm(place[:3]), np.zeros(axes - 3)] if globe else 0 * place
    covariance = np.cov(rng.normal(size=(pattern.dimension, 3 * axes)))
    return pattern, up, plain.ground(pattern, place), covariance


@njit
def algebra(offsets, weights, up, mean, covariance, squared, bells):
    whitening, count = np.zeros_like(covariance), len(weights)
    total = gaussian.moments(offsets, weights, count, mean, covariance)
    root = gaussian.whiten(covariance, up, whitening)
    gaussian.mahalanobis(offsets, count, mean, whitening, bells, squared)
    for point in range(count):
        bells[point] = gaussian.bell(squared[point])
    return total, root, gaussian.longest_deviation(covariance)


@njit
def shrink(pattern, ball, votes, size, prior, c):
    return fit._shrink(pattern, ball, votes, size, prior, c)


@njit
def discount(count, expected, clumping):
    return evidence.discount(count, expected, clumping)


@every_scene
def test_seeds_are_boxes_much_denser_than_their_surroundings(key):
    pattern = scene(*key).survey.pattern
    expected = plain.seeds(pattern)
    assert len(expected) >= 5
    assert_allclose(find_seeds(pattern, C, UNWATCHED).tolist(), expected)


@every_space
def test_the_algebra_of_a_gaussian(rng, axes, globe):
    _, up, level, shape = tilted(rng, axes, globe)
    flat, weights = rng.multivariate_normal(np.ones(len(shape)), shape, 200), rng.random(200)
    mean, covariance, (squared, bells) = np.empty(axes), np.empty((axes, axes)), np.empty((2, 200))
    total, root, longest = algebra(level @ flat.T, weights, up, mean, covariance, squared, bells)
    centre, seen = np.average(flat, 0, weights), np.cov(flat.T, aweights=weights, bias=True)
    assert_allclose([total, root], [weights.sum(), np.sqrt(np.linalg.det(seen))])
    assert_allclose(mean, level @ centre)
    assert_allclose(covariance, level @ seen @ level.T)
    assert_allclose(squared, plain.squared_deviations(flat - centre, seen))
    assert_allclose(bells, plain.bell(squared))
    assert_allclose(bells, np.exp(-squared / 2), atol=3e-4)
    assert 1 <= longest**2 / np.linalg.eigvalsh(seen)[-1] <= np.sqrt(axes)


@every_width
def test_the_separation_of_two_gaussians(rng, axes):
    means = rng.normal(size=(5, axes))
    shapes = np.array([np.cov(rng.normal(size=(axes, 20))) for _ in means])
    assert_allclose(
        gaussian.separations(means[0], shapes[0], means[1:], shapes[1:]),
        [plain.separation(means[0], shapes[0], means[at], shapes[at]) for at in range(1, 5)],
    )


@every_width
@pytest.mark.parametrize("inside", [100, 3000, 9000])
def test_a_ball_holds_its_points_thinned_evenly(rng, axes, inside):
    pattern = pattern_of(rng.normal(size=(12_000, axes)), rng.random(12_000))
    pattern.explained[:] = rng.random(12_000)
    ball = balls.make_ball(axes, 0, 12_000)
    ball.centre[:] = rng.normal(0, 0.3, axes)
    offsets = pattern.tree.places - ball.centre
    radius = np.quantile(np.linalg.norm(offsets, axis=1), inside / 12_000)
    held, stride = balls.load(
        pattern, balls.locate(pattern, ball.centre, radius, ball), radius, ball
    )
    rows, expected = plain.in_ball(pattern, ball.centre, radius, balls.CAPACITY)
    assert stride == expected
    assert_array_equal(ball.offsets[:, :held].T, offsets[rows])
    assert_array_equal(ball.weights[:held], stride * pattern.weights[rows])
    assert_array_equal(ball.others[:held], pattern.explained[rows])
    assert balls.locate(pattern, ball.centre, radius, ball._replace(last=int(rows[-1]))) == -1


def assert_intensity(found, expected):
    assert_allclose(found, expected, rtol=1e-3, atol=1e-12 * expected.max())


@every_scene
def test_painting_adds_a_spots_intensity_and_takes_it_off(key):
    survey = scene(*key).survey
    spots, (n, axes) = survey.search.spots, survey.pattern.tree.places.shape
    pattern, ball = survey.pattern._replace(explained=np.zeros(n)), balls.make_ball(axes, 0, n)
    owners, best = np.full(n, NOISE, np.int32), np.zeros(n)
    each = np.array([plain.intensity(pattern, spots, at, 12) for at in range(len(spots.fits))])

    def paint(spot, sign):
        radius = np.sqrt(12 * np.trace(spots.covariances[spot]))
        runs = balls.locate(pattern, spots.centres[spot : spot + 1], radius, ball)
        balls.paint(pattern, spots, spot, sign, 12.0, runs, ball, owners, best)

    for spot in range(len(each)):
        paint(spot, 1.0)
    assert_intensity(pattern.explained, each.sum(axis=0))
    assert_intensity(best, each.max(axis=0))
    assert_array_equal(owners, np.where(each.any(axis=0), each.argmax(axis=0), NOISE))
    paint(0, -1.0)
    assert_intensity(pattern.explained, each[1:].sum(axis=0))


@every_scene
def test_a_search_leaves_the_sum_of_its_spots_explained(key):
    pattern, spots = scene(*key).survey.pattern, scene(*key).survey.search.spots
    cutoff = C.reach**2 * (pattern.dimension + 2)
    each = [plain.intensity(pattern, spots, spot, cutoff) for spot in range(len(spots.fits))]
    assert_intensity(pattern.explained, np.sum(each, axis=0))


@every_space
@pytest.mark.parametrize("spread", [0.0, 0.4])
def test_shapes_shrink_towards_the_typical_circle(rng, axes, globe, spread):
    pattern, up, level, covariance = tilted(rng, axes, globe)
    ball, prior = balls.make_ball(axes, 0, 0), Prior(1.0, 0.6, spread)
    for votes in (1.5, 10.0, 400.0):
        ball.up[:], ball.covariance[:] = up, level @ covariance @ level.T
        size = shrink(pattern, ball, votes, 0.9, prior, C)
        expected = plain.shrink(covariance, votes, 0.9, prior)
        assert_allclose(ball.covariance, level @ expected @ level.T, atol=1e-12)
        assert_allclose(size, plain.size_of(expected))


def assert_same_spot(found, expected, tolerance):
    assert_allclose(
        [found.count, found.background], [expected.count, expected.background], tolerance
    )
    assert_allclose(found.centre, expected.centre, atol=tolerance * plain.size_of(expected.shape))
    assert_allclose(found.shape, expected.shape, atol=tolerance * expected.shape.max())


@every_scene
def test_a_lone_spot_is_a_fixed_point_of_em(key):
    found = scene(key[0], key[1].replace("hill", "weighted"), 1)
    pattern, (spots, _, _, prior, _) = found.survey.pattern, found.survey.search
    own, start = spots.fits[0], spots.centres[0]
    level, rows = (
        plain.ground(pattern, start),
        plain.in_ball(pattern, start, own["ball"], np.inf)[0],
    )
    fitted = plain.Spot(
        own["count"], start, level.T @ spots.covariances[0] @ level, own["background"]
    )
    after = plain.em_round(pattern, rows, 0, level, fitted, own["ball"], None, prior)[0]
    assert_same_spot(fitted, after, 2 * fit.TOLERANCE)


@every_scene
def test_em_among_other_spots_runs_until_count_and_size_settle(key):
    found = scene(*key)
    pattern, (spots, _, _, prior, _) = found.survey.pattern, found.survey.search
    dimension, ball = pattern.dimension, balls.make_ball(spots.centres.shape[1], 0, 10**6)
    for spot in np.flatnonzero(found.kept):
        centre, size, radius = spots.centres[spot], prior.size, spots.fits[spot]["ball"]
        level, rest = plain.ground(pattern, centre), np.delete(np.arange(len(spots.fits)), spot)
        others = sum(plain.intensity(pattern, spots, other) for other in rest)
        ball.centre[:], ball.mean[:], ball.covariance[:] = centre, 0, size**2 * level @ level.T
        runs = balls.locate(pattern, ball.centre, radius, ball)
        held = balls.load(pattern._replace(explained=others), runs, radius, ball)[0]
        total = ball.weights[:held].sum()
        count, _, background, _ = fit._maximise(
            pattern, ball, held, radius, total, 20.0, size, prior, C
        )
        fitted = plain.Spot(
            count, centre + ball.mean, level.T @ ball.covariance @ level, background
        )
        start = plain.Spot(20, centre, size**2 * np.eye(dimension), None)
        expected = plain.em(pattern, others, start, radius, prior, fit.TOLERANCE)
        assert_same_spot(fitted, expected, 0.01)


@every_width
@pytest.mark.parametrize(
    "prior", [Prior(1.0, 0.1, 0.0), Prior(1.0, 0.2, 0.5, 30.0, 0.3), Prior(3.0, 0.1, 2.0)]
)
def test_evidence_is_the_gain_less_the_occam_factors(rng, axes, prior):
    ball, size, scores = balls.make_ball(axes, 0, 0), 0.12, []
    volume = (np.sqrt(2 * np.pi) * size) ** axes
    for count, expected, stride in [(40, 0.2, 1), (40, 9, 1), (900, 60, 4), (8, 9, 1), (3, 0.1, 1)]:
        background, weights = expected / volume, stride * rng.uniform(0.5, 1.5, 300)
        own = count / volume * np.exp(-rng.uniform(0, 40, 300))
        others = background * rng.random(300) * (rng.random(300) < 0.3)
        ball.weights[:300], ball.own[:300], ball.others[:300] = weights, own, others
        ball.shares[:300] = weights * own / (own + others + background)
        figures = stride, axes, float(count), size, background, 30 * volume, prior
        scores.append(evidence.weigh(ball, 300, *figures, C))
        assert_allclose(scores[-1], plain.evidence(weights, own, others, *figures), atol=1e-3)
    assert np.isfinite(scores).tolist() == [True, True, True, False, False]


@pytest.mark.parametrize("clumps", [1.0, 1.2, 3.0, 18.0])
def test_the_discount_is_chernoffs_bound_for_polya_aeppli_counts(clumps):
    for expected in (0.01, 1.0, 300.0):
        for excess in (1.005, 1.1, 3, 1000):
            figures = excess * expected, expected, clumps
            assert_allclose(
                discount(*figures), plain.discount(*figures), 1e-6 + (excess < 1.01) / 100
            )


@pytest.mark.parametrize("clumps", [1.0, 3.0])
def test_p_values_are_benjamini_and_hochbergs(rng, clumps):
    scores, places = rng.uniform(3, 14, 40).round(1), int(1000 * 2 / (clumps + 1))
    raw = np.r_[np.exp(-scores), np.ones(places - len(scores))]
    assert_allclose(evidence.p_values(scores, 1000, clumps), false_discovery_control(raw)[:40])


@pytest.mark.parametrize(("axes", "globe"), [(2, False), (3, False), (6, False), (3, True)])
@pytest.mark.parametrize("ratio", [0, 0.5])
def test_clumping_is_the_excess_of_near_neighbours(rng, axes, globe, ratio):
    places = rng.normal(size=(600, axes)).repeat(rng.geometric(1 - ratio, 600), axis=0)
    places = rng.normal(places, 0.005)
    if globe:
        places /= np.linalg.norm(places, axis=1, keepdims=True)
    pattern = pattern_of(places, globe=globe, step=0.0)
    found = clumping.measure_clumping(pattern, np.inf, C, UNWATCHED)
    assert_allclose(found, plain.clumping(pattern.tree.places, axes - globe, clumping.RADII), 0.01)
    assert_allclose(found, (1 + ratio) / (1 - ratio), 0.25)


@every_width
def test_hills_carry_far_smaller_spots(rng, axes):
    centres, fits, p = rng.random((80, axes)), np.zeros(80, FIT), rng.uniform(0, 0.1, 80)
    fits["size"] = np.exp(rng.uniform(-6, -1, 80))
    expected = plain.hills(centres, fits["size"], p, axes)
    assert 0 < sum(expected) < 40
    spots = Spots(centres, np.zeros((80, axes, axes)), fits)
    assert_array_equal(search._hills(spots, p, axes, C, UNWATCHED), expected)


@every_scene
def test_members_and_their_observed_and_expected_counts(key):
    found = scene(*key)
    pattern, (spots, _, hills, *_) = found.survey.pattern, found.survey.search
    assert hills.any() == (key[1] == "hill")
    spot_of, shares, expected = plain.members(pattern, spots, found.kept, found.cutoff)
    assert_array_equal(found.spot_of[pattern.tree.order], spot_of)
    assert_allclose(found.shares[pattern.tree.order], shares, 1e-3)
    masses = found.survey.points.masses
    scale = 1 if masses is None else masses.mean()
    observed = [scale * pattern.weights[spot_of == spot].sum() for spot in range(len(hills))]
    expected = scale * np.array(expected)
    assert_allclose(found.observed, observed)
    assert_allclose(found.expected[found.kept], expected, 5e-3)


@pytest.mark.parametrize("key", SCENES[:4], ids=str)
def test_the_typical_size_is_learnt_in_two_searches(key):
    survey = scene(*key).survey
    pattern, prior = (
        survey.pattern._replace(explained=0 * survey.pattern.explained),
        survey.search.prior,
    )
    seeds = find_seeds(pattern, C, UNWATCHED)
    learnt = np.median(seeds["size"]), search.ANY_SIZE
    for _ in range(2):
        fits = search._fit_all(pattern, seeds, Prior(prior.clumping, *learnt), C, UNWATCHED).fits
        learnt = plain.typical(fits, evidence.p_values(fits["evidence"], 2350, prior.clumping))
    assert_allclose(prior[1:], learnt)


@every_scene
def test_a_ball_grows_until_it_has_surroundings(key):
    survey = scene(*key).survey
    spots = survey.search.spots
    assert all(plain.surrounded(survey.pattern, spots, spot) for spot in range(len(spots.fits)))


@njit
def split_pair(pattern, spots, ball, prior, c):
    fit._split_pair(pattern, spots, 0, 1, ball, prior, c)


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize(("apart", "stretch", "halved"), [(0, 1, 0), (0, 3, 0), (6, 1, 1)])
def test_a_flat_topped_spot_is_halved(rng, axes, apart, stretch, halved):
    members = rng.normal(size=(400, axes))
    members[:, 0] = stretch * members[:, 0] + apart * np.resize([-0.5, 0.5], 400)
    pattern = pattern_of(np.vstack([members, rng.uniform(-30, 30, (600, axes))]))
    centre, covariance, fits = members.mean(axis=0), np.cov(members.T), np.zeros(2, FIT)
    fits["count"], fits["size"], fits["ball"] = 400, plain.size_of(covariance), 25
    fits["volume"], fits["background"] = (np.sqrt(2 * np.pi) * fits["size"]) ** axes, 600 / 60**axes
    spots = Spots(np.array([centre] * 2), np.array([covariance] * 2), fits)
    expected, ball = plain.halves(pattern, spots, 0), balls.make_ball(axes, 0, 1000)
    ball.centre[:], ball.covariance[:] = centre, covariance
    split_pair(pattern, spots, ball, Prior(1.0, 1.0, 0.3), C)
    assert spots.fits["alive"][1] == (expected is not None) == halved
    if halved:
        assert_allclose(spots.centres[spots.centres[:, 0].argsort()], expected[0], atol=1e-3)
        assert_allclose(spots.covariances, [expected[1]] * 2, atol=1e-3)
