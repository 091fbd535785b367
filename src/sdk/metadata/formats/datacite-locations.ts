import type { Branch } from "../read/tree.js";
import type { MapReader } from "./map-reader.js";

// DataCite's `geoLocations`, as the server's locations. A location there has one GeoJSON geometry.

/** A longitude and a latitude. */
type Position = [number, number];

const isOnEarth = ([lon, lat]: Position) => Math.abs(lon) <= 180 && Math.abs(lat) <= 90;

/** The numbers under `keys`. Schema 3 wrote them as one text, in the same order. */
function degrees(entry: MapReader, keys: string[]): number[] {
  const inOneText = entry.text("text")?.text.split(/[\s,]+/);
  return keys.map((key, i) => Number(entry.text(key)?.text ?? inOneText?.[i]));
}

function position(entry: MapReader): Position {
  const [lat = Number.NaN, lon = Number.NaN] = degrees(entry, ["pointLatitude", "pointLongitude"]);
  return [lon, lat];
}

function leaveOutOffEarth(entry: MapReader): [] {
  entry.leaveOut("warning", "", undefined, "it needs latitudes from -90 to 90 and longitudes from -180 to 180");
  return [];
}

function point(entry: MapReader): Branch[] {
  const coordinates = position(entry);
  return isOnEarth(coordinates) ? [{ type: "Point", coordinates }] : leaveOutOffEarth(entry);
}

function rectangle(west: number, south: number, east: number, north: number): Branch {
  const corners = [
    [west, south],
    [east, south],
    [east, north],
    [west, north],
  ];
  return { type: "Polygon", coordinates: [[...corners, [west, south]]] };
}

function box(entry: MapReader): Branch[] {
  const keys = ["southBoundLatitude", "westBoundLongitude", "northBoundLatitude", "eastBoundLongitude"];
  const [south = 0, west = 0, north = 0, east = 0] = degrees(entry, keys);
  if (!isOnEarth([west, south]) || !isOnEarth([east, north])) return leaveOutOffEarth(entry);
  if (west <= east) return [rectangle(west, south, east, north)];
  // This box crosses the date line. A GeoJSON edge cannot, so the box is cut in two there.
  entry.carriedAs("note", "", undefined, "crosses the date line, so it becomes one box on each side of that line");
  const halves = [west < 180 && rectangle(west, south, 180, north), east > -180 && rectangle(-180, south, east, north)];
  return halves.filter((half) => half !== false);
}

function polygon(entry: MapReader, ring: Position[]): Branch[] {
  const [first] = ring;
  if (!first) return [];
  if (!ring.every(isOnEarth)) return leaveOutOffEarth(entry);
  const closed = String(ring.at(-1)) === String(first) ? ring : [...ring, first];
  const edgeWidths = closed.map(([lon], i) => Math.abs(lon - (closed[i - 1]?.[0] ?? lon)));
  if (closed.length >= 4 && !edgeWidths.some((width) => width > 180 && width < 360)) {
    return [{ type: "Polygon", coordinates: [closed] }];
  }
  const reason = "a polygon needs three corners or more, and must be cut in two where it crosses the date line";
  entry.leaveOut("warning", "geoLocationPolygon", undefined, reason);
  return [];
}

/** The JSON has one entry for each corner of one polygon. The XML has one entry for each polygon. */
function polygons(entry: MapReader): Branch[] {
  const groups = entry.each("geoLocationPolygon", (group) => group.each("polygonPoint", position));
  const rings = groups.every((group) => group.length <= 1) ? [groups.flat()] : groups;
  return rings.flatMap((ring) => polygon(entry, ring));
}

/** One location for each of the entry's shapes. */
export function locations(entry: MapReader): Branch[] {
  const place = entry.text("geoLocationPlace");
  const geometries = [
    entry.each("geoLocationPoint", point, "text").flat(),
    entry.each("geoLocationBox", box, "text").flat(),
    polygons(entry),
  ].flat();
  if (geometries.length === 0) return place ? [{ place }] : [];
  return geometries.map((geometry) => ({ place, geometry }));
}
