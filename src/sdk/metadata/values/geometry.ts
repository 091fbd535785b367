import type { Fault } from "../messages.js";
import { isObject } from "./objects.js";

type Position = [longitude: number, latitude: number];

function isPosition(value: unknown): value is Position {
  if (!Array.isArray(value) || value.length > 3 || !value.every((part) => typeof part === "number")) return false;
  const [longitude = Number.NaN, latitude = Number.NaN] = value;
  return Math.abs(longitude) <= 180 && Math.abs(latitude) <= 90;
}

const isPositionList = (value: unknown): value is Position[] =>
  Array.isArray(value) && value.length > 0 && value.every(isPosition);

/** Positive if `point` lies to the left of the line from `start` to `end`, and negative if it lies to the right. */
function sideOf(start: Position, end: Position, point: Position): number {
  return (end[0] - start[0]) * (point[1] - start[1]) - (end[1] - start[1]) * (point[0] - start[0]);
}

type Edge = [Position, Position];

function cross([a, b]: Edge, [c, d]: Edge): boolean {
  return sideOf(a, b, c) * sideOf(a, b, d) < 0 && sideOf(c, d, a) * sideOf(c, d, b) < 0;
}

/** Comparing every pair of edges takes too long for a larger outline, so that is left to the server. */
const MAX_EDGES_COMPARED = 500;

/** Whether the corners close on themselves around an area, with no edge across another. */
function isOutline(corners: Position[]): boolean {
  const edges = corners.slice(1).map((corner, i): Edge => [corners[i] ?? corner, corner]);
  const area = edges.reduce((sum, [start, end]) => sum + start[0] * end[1] - end[0] * start[1], 0);
  const isClosed = String(corners[0]) === String(corners.at(-1));
  if (!isClosed || edges.length < 3 || area === 0) return false;
  return edges.length > MAX_EDGES_COMPARED || !edges.some((edge) => edges.some((other) => cross(edge, other)));
}

/** Why the server would refuse a GeoJSON geometry, or fail to index it. */
export function geometryFault(geometry: unknown): Fault | undefined {
  const { type, coordinates } = isObject(geometry) ? geometry : { type: undefined, coordinates: undefined };
  const badCoordinates: Fault = { code: "coordinates_invalid" };
  if (type === "Point") return isPosition(coordinates) ? undefined : badCoordinates;
  if (type === "MultiPoint") return isPositionList(coordinates) ? undefined : badCoordinates;
  if (type !== "Polygon") return { code: "geometry_unsupported" };
  if (!Array.isArray(coordinates) || coordinates.length === 0 || !coordinates.every(isPositionList))
    return badCoordinates;
  return coordinates.every(isOutline) ? undefined : { code: "polygon_invalid" };
}
