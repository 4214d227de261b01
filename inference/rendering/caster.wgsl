// One invocation casts one ray. Lengths are millimetres, and `t` runs from the eye.
//
// A CPU driver runs eight rays in lockstep and executes every branch for all of them. So skipping
// and sampling each have a tight loop of their own, and lighting waits outside both.

override MAXIMUM: bool;
override WALL: bool;
override LABELS: bool;

const BRICK = 4.0;
const TABLE_SIZE = 128.0;
const STRIDE = 8;  // Steps between looks at the bricks.
const CEILINGS = 126.0;
const PICKED_AT = 0.85;
const SURFACE = vec2f(90.0, 165.0) / 255.0;

struct View {
    eye: vec4f,
    corner: vec4f,
    across: vec4f,
    down: vec4f,
}

struct Frame {
    world_to_voxel: mat4x4f,
    world_to_mask: mat4x4f,  // To texture coordinates.
    views: array<View, 2>,
    planes: array<vec4f, 6>,
    label_colours: mat4x4f,
    label_opacities: vec4f,
    box_low: vec3f,  // Around all that is not empty, in voxels.
    weak_gradient: f32,
    box_high: vec3f,
    densest: f32,
    width: f32,
    height: f32,
    plane_count: f32,
    picking: f32,
    low: f32,
    high: f32,
    scan_opacity: f32,
    brightness: f32,
    step: f32,
    shade_every: f32,
    mask_reach: f32,
    scan_reach: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read_write> pixels: array<u32>;
@group(0) @binding(2) var linear: sampler;
@group(0) @binding(3) var scan: texture_3d<f32>;
@group(0) @binding(4) var bricks: texture_3d<i32>;  // See `brick_codes` in skipping.py.
@group(0) @binding(5) var segments: texture_2d<f32>;
@group(0) @binding(6) var masks: texture_3d<f32>;

struct Ray {
    origin: vec3f,  // In the scan's voxels, like `heading`.
    heading: vec3f,
    mask_origin: vec3f,
    mask_heading: vec3f,
    direction: vec3f,  // In the world.
    ahead: vec3f,
    steps_per_brick: vec3f,
    to_texture: vec3f,
    near: f32,
    far: f32,
}

fn ray_through(view: View, place: vec2f) -> Ray {
    var ray: Ray;
    var direction = normalize(view.corner + place.x * view.across + place.y * view.down);
    if WALL {
        // An equidistant lens: the angle from the axis grows evenly across the picture.
        let aside = (place.x - 0.5) * view.across + (place.y - 0.5) * view.down;
        let angle = max(length(aside), 1e-6);
        let axis = view.corner + (view.across + view.down) / 2.0;
        direction = normalize(axis * cos(angle) + aside * sin(angle) / angle);
    }
    ray.direction = direction.xyz;
    ray.origin = (frame.world_to_voxel * view.eye).xyz;
    let heading = (frame.world_to_voxel * direction).xyz;
    ray.heading = select(heading, vec3f(1e-7), abs(heading) < vec3f(1e-7));
    ray.ahead = sign(ray.heading);
    ray.steps_per_brick = BRICK / (abs(ray.heading) * frame.step);
    ray.mask_origin = (frame.world_to_mask * view.eye).xyz;
    ray.mask_heading = (frame.world_to_mask * direction).xyz;
    ray.to_texture = 1.0 / vec3f(textureDimensions(scan));

    let to_low = (frame.box_low - ray.origin) / ray.heading;
    let to_high = (frame.box_high - ray.origin) / ray.heading;
    let enters = min(to_low, to_high);
    ray.near = max(max(enters.x, enters.y), max(enters.z, 0.0));
    ray.far = smallest(max(to_low, to_high));
    for (var index = 0; index < i32(frame.plane_count); index++) {
        let plane = frame.planes[index];
        let inside = plane.w - dot(plane.xyz, view.eye.xyz);
        let closing = dot(plane.xyz, ray.direction);
        if closing < 0.0 {
            ray.near = max(ray.near, inside / closing);
        } else if closing > 0.0 || inside < 0.0 {
            ray.far = min(ray.far, inside / max(closing, 1e-9));
        }
    }
    return ray;
}

fn smallest(of_three: vec3f) -> f32 {
    return min(of_three.x, min(of_three.y, of_three.z));
}

fn value_at(ray: Ray, voxel: vec3f) -> f32 {
    return textureSampleLevel(scan, linear, (voxel + 0.5) * ray.to_texture, 0.0).r;
}

// How far inside each structure: 0 or 1, except at its surface.
fn masks_at(ray: Ray, t: f32) -> vec4f {
    let place = ray.mask_origin + t * ray.mask_heading;
    let soft = textureSampleLevel(masks, linear, place, 0.0);
    let within = all(abs(place - 0.5) <= vec3f(0.5));
    return saturate((soft - SURFACE.x) / (SURFACE.y - SURFACE.x)) * f32(within);
}

// The first step from `start` in a brick whose code is above `least`.
// Steps stay on one lattice, so skipping never changes the picture.
fn skipped(ray: Ray, start: f32, least: f32) -> f32 {
    var t = start;
    loop {
        let place = (ray.origin + t * ray.heading) / BRICK;
        let brick = f32(textureLoad(bricks, vec3i(place), 0).r);
        if brick > least || t >= ray.far {
            break;
        }
        let to_wall = ray.ahead * (0.5 - fract(place)) + max(-brick, 1.0) - 0.5;
        t += (floor(smallest(to_wall * ray.steps_per_brick)) + 1.0) * frame.step;
    }
    return t;
}

// Lit from the eye. Where `gradient` is weak there is no surface to light, only noise.
fn lit(colour: vec4f, gradient: vec3f, weak: f32, direction: vec3f) -> vec3f {
    let strength = length(gradient);
    let facing = abs(dot(gradient, direction)) / max(strength, 1e-9);
    let surface = strength / (strength + weak);
    let sheen = facing * facing * facing * facing;
    let diffuse = mix(0.8, 0.25 + 0.75 * facing, surface);
    return colour.rgb * diffuse + colour.a * 0.2 * surface * sheen * sheen * sheen * sheen;
}

fn scan_gradient(ray: Ray, t: f32) -> vec3f {
    let voxel = ray.origin + t * ray.heading;
    var gradient = vec3f();
    for (var axis = 0; axis < 3; axis++) {
        let offset = frame.world_to_voxel[axis].xyz * frame.scan_reach;
        gradient[axis] = value_at(ray, voxel + offset) - value_at(ray, voxel - offset);
    }
    return gradient / (2.0 * frame.scan_reach);
}

fn mask_gradient(ray: Ray, t: f32, channels: vec4f) -> vec3f {
    let place = ray.mask_origin + t * ray.mask_heading;
    var gradient = vec3f();
    for (var axis = 0; axis < 3; axis++) {
        let offset = frame.world_to_mask[axis].xyz * frame.mask_reach;
        let ahead = textureSampleLevel(masks, linear, place + offset, 0.0);
        gradient[axis] = dot(channels, ahead - textureSampleLevel(masks, linear, place - offset, 0.0));
    }
    return gradient;
}

// The colour of a step whose value runs from `front` to `back`, both as places in the table, and
// its extinction. What lies beyond the table's ends is empty, or as dense as its last entry.
fn segment_between(front: f32, back: f32) -> vec4f {
    let ends = clamp(vec2f(back, front), vec2f(), vec2f(TABLE_SIZE - 1.0));
    let segment = textureLoad(segments, vec2i(ends + 0.5), 0);
    let beyond = vec2f(-min(back, front), max(back, front) - TABLE_SIZE + 1.0);
    let shares = saturate(beyond / max(abs(back - front), 1e-3));
    let within = max(1.0 - shares.x - shares.y, 0.0);
    return vec4f(segment.rgb, segment.a * within + frame.densest * shares.y);
}

fn table_place(ray: Ray, t: f32) -> f32 {
    let value = value_at(ray, ray.origin + t * ray.heading);
    return (value - frame.low) * (TABLE_SIZE - 1.0) / (frame.high - frame.low);
}

// Colour, and the distance at which the ray is first clearly stopped.
fn composite(ray: Ray) -> vec4f {
    var colour = vec3f();
    var clear = 1.0;
    var depth = -1.0;
    var before = ray.near;
    var t = (floor(ray.near / frame.step) + 1.0) * frame.step;
    var front_masks = vec4f();

    let opaque = max(frame.shade_every / 3.0, 0.005);
    while before < ray.far && clear > opaque {
        // The inside of a structure counts as empty, but must show where a plane has cut it open.
        let at_cut = LABELS && before == ray.near;
        let next = skipped(ray, t, 0.0);
        if next > t && !at_cut {
            before = min(next - frame.step, ray.far);
            t = next;
        }
        var front = table_place(ray, before);
        var unlit = vec4f();
        var heaviest = vec2f();  // The weight and place of the step that adds most to `unlit`.
        var crossed = vec4f();
        var crossed_at = 0.0;
        var steps = 0;
        loop {
            t = min(t, ray.far);
            if !MAXIMUM {
                let back = table_place(ray, t);
                let segment = segment_between(front, back);
                let weight = clear * (1.0 - exp(-segment.a * frame.scan_opacity * (t - before)));
                unlit += vec4f(segment.rgb, 1.0) * weight;
                clear -= weight;
                if weight > heaviest.x {
                    // Where it rises into the table, which is where an opaque surface lies.
                    let entered = saturate((TABLE_SIZE / 4.0 - front) / max(back - front, 1e-3));
                    heaviest = vec2f(weight, mix(before, t, entered));
                }
                front = back;
            }
            if LABELS {
                let back_masks = masks_at(ray, t);
                crossed = abs(back_masks - front_masks) * frame.label_opacities;
                front_masks = back_masks;
                crossed_at = (before + t) / 2.0;
            }
            before = t;
            t += frame.step;
            steps++;
            let enough = unlit.a > frame.shade_every || clear <= opaque || any(crossed > vec4f());
            if enough || at_cut || steps == STRIDE || before >= ray.far {
                break;
            }
        }
        if !MAXIMUM {
            colour += lit(unlit, scan_gradient(ray, heaviest.y), frame.weak_gradient, ray.direction);
        }
        if LABELS {
            let total = dot(crossed, vec4f(1.0));
            let weight = clear * (1.0 - exp(-total));
            let shares = crossed / max(total, 1e-9);
            // A structure cut open by a plane shows a flat face.
            let weak = select(1e-3, 1e6, at_cut);
            let gradient = mask_gradient(ray, crossed_at, shares);
            colour += lit(frame.label_colours * shares * weight, gradient, weak, ray.direction);
            clear -= weight;
        }
        if depth < 0.0 && clear < PICKED_AT {
            depth = before;
        }
    }
    // What lies behind an early end is taken to look like what lies before it.
    return vec4f(colour / select(1.0, 1.0 - clear, clear <= opaque), depth);
}

// The largest value from 0 to 1, and its distance.
fn maximum(ray: Ray) -> vec2f {
    var best = vec2f(frame.low, -1.0);
    var t = ceil(ray.near / frame.step) * frame.step;
    while t < ray.far && best.x < frame.high {
        t = skipped(ray, t, 1.0 + CEILINGS * (best.x - frame.low) / (frame.high - frame.low));
        for (var index = 0; index < 4; index++) {
            let value = value_at(ray, ray.origin + t * ray.heading);
            if value > best.x && t < ray.far {
                best = vec2f(value, t);
            }
            t += frame.step;
        }
    }
    return vec2f(saturate((best.x - frame.low) / (frame.high - frame.low)), best.y);
}

// Smooth and fixed to the patient, from -1 to 1, with about `per_mm` waves in 6 mm.
fn ripples(place: vec3f, per_mm: f32) -> vec3f {
    let turned = mat3x3f(0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6) * place * per_mm;
    return sin(turned + 1.7 * sin(turned.yzx * 0.63 + 1.3 * sin(place.zxy * per_mm * 0.41)));
}

// The first surface, wet and lit from the lens, and its distance.
fn wall(ray: Ray, eye: vec3f) -> vec4f {
    var t = frame.step;
    var value = -1e4;
    while t < ray.far + frame.step && value < frame.low {
        t = skipped(ray, t, 0.0);
        for (var index = 0; index < 3 && value < frame.low; index++) {
            value = value_at(ray, ray.origin + t * ray.heading);
            t += frame.step;
        }
    }
    let missed = value < frame.low;
    var ends = vec2f(t - 2.0 * frame.step, t - frame.step);
    var values = vec2f(min(value_at(ray, ray.origin + ends.x * ray.heading), frame.low - 1.0), value);
    for (var index = 0; index < 2; index++) {
        t = mix(ends.x, ends.y, (frame.low - values.x) / (values.y - values.x));
        value = value_at(ray, ray.origin + t * ray.heading);
        let beyond = vec2((value < frame.low), (value >= frame.low));
        ends = select(ends, vec2f(t), beyond);
        values = select(values, vec2f(value), beyond);
    }
    if missed || t > ray.far {
        return vec4f(0.0, 0.0, 0.0, -1.0);
    }

    let place = eye + t * ray.direction;
    let coarse = ripples(place, 1.1);
    let fine = ripples(place.yzx, 6.1) * saturate(2.0 - t / 25.0);
    let inward = normalize(scan_gradient(ray, t) + 1e-6);
    let facing = saturate(dot(inward, ray.direction));
    let glint = saturate(dot(normalize(inward + 0.07 * coarse + 0.09 * fine), ray.direction));
    let light = pow(frame.brightness / (t + 0.35 * frame.brightness), 1.5);
    // A hint of veins and grain, which stays put on the wall as a translator's texture should.
    let veins = saturate(1.0 - 7.0 * abs(coarse.xy + 0.6 * coarse.zx + 0.16 * fine.xz));
    let vein = max(veins.x * saturate(coarse.y + 0.6), 0.6 * veins.y) * saturate(2.0 - t / 25.0);
    let mottle = 1.0 + 0.03 * coarse.x * coarse.y + 0.015 * fine.x * fine.z - vein * vec3f(0.02, 0.11, 0.09);
    let tissue = textureLoad(segments, vec2i(), 0).rgb * mottle * (0.25 + 0.75 * facing);
    let exposed = 1.0 - exp(-1.9 * light * (tissue + 1.5 * smoothstep(0.9975, 0.9998, glint)));
    return vec4f(exposed / frame.brightness, t);
}

// Four by two is what a CPU runs in lockstep, and such neighbours share their cache lines.
@compute @workgroup_size(4, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let size = vec2f(frame.width, frame.height);
    if any(vec2f(id.xy) >= size) {
        return;
    }
    var view = frame.views[0];
    if id.z == 1u {
        view = frame.views[1];  // A CPU would fetch `views[id.z]` ray by ray.
    }
    let ray = ray_through(view, (vec2f(id.xy) + 0.5) / size);
    var result = vec4f(0.0, 0.0, 0.0, -1.0);
    if WALL {
        result = wall(ray, view.eye.xyz);
    } else if !MAXIMUM || LABELS {
        result = composite(ray);
    }
    if MAXIMUM {
        let brightest = maximum(ray);
        let grey = brightest.x * frame.scan_opacity;
        let depth = select(-1.0, brightest.y, grey > 0.0);
        result = vec4f(result.rgb + grey * (1.0 - result.rgb), select(result.a, depth, result.a < 0.0));
    }
    let colour = pack4x8unorm(vec4f(result.rgb * frame.brightness, 1.0));
    let index = (id.y * groups.z + id.z) * u32(size.x) + id.x;
    pixels[index] = select(colour, bitcast<u32>(result.a), frame.picking > 0.0);
}
