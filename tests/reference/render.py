"""What the drawing kernels compute, written plainly."""

import numpy as np
import shapely


def in_pixels(places, screen):
    x, y = np.moveaxis(places, -1, 0)
    return np.stack([(x - screen.left) * screen.across, (screen.top - y) * screen.down], axis=-1)


def pixel_centres(screen):
    return shapely.points(
        *np.meshgrid(np.arange(screen.width) + 0.5, np.arange(screen.height) + 0.5)
    )


def stamps(places, screen, sprite):
    """Each point's pixel, and its sprite as a whole picture."""
    side = sprite.shape[-1]
    for x, y in in_pixels(places, screen):
        column, row = int(np.floor(x)), int(np.floor(y))
        own = sprite[int(y % 1 * len(sprite)), int(x % 1 * len(sprite))]
        picture = np.zeros((screen.height, screen.width))
        for (down, across), value in np.ndenumerate(own):
            r, c = row + down - side // 2, column + across - side // 2
            if 0 <= r < screen.height and 0 <= c < screen.width:
                picture[r, c] = value
        yield (row, column), picture


def mean_colours(places, colours, screen, sprite):
    """The mean colour on each pixel, weighted by cover, and that cover."""
    weights = np.array([picture for _, picture in stamps(places, screen, sprite)])
    cover = weights.sum(axis=0)
    return np.einsum("nrc,nk->rck", weights, colours) / np.maximum(cover, 1)[..., None], cover


def markers(places, screen, sprite):
    """Of the points on a pixel, only the first is stamped."""
    first = {}
    for (row, column), picture in stamps(places, screen, sprite):
        if 0 <= row < screen.height and 0 <= column < screen.width:
            first.setdefault((row, column), picture)
    return np.max([np.zeros((screen.height, screen.width)), *first.values()], axis=0)


def line_cover(segment, screen, stroke):
    line = shapely.LineString(in_pixels(segment, screen))
    return 255 * np.clip(stroke / 2 + 0.5 - shapely.distance(line, pixel_centres(screen)), 0, 1)


def depth_inside(corners, screen):
    """How far each pixel's centre lies inside a polygon; negative outside."""
    polygon, centres = shapely.Polygon(in_pixels(corners, screen)), pixel_centres(screen)
    return np.where(polygon.contains(centres), 1, -1) * polygon.exterior.distance(centres)


def nearest(places, centre, radius):
    distances = np.hypot(*(places - centre).T)
    order = np.argsort(distances)
    return order[distances[order] <= radius]
