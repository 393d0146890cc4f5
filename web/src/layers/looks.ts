// GLSL that paints the skin: clothes, hair and a calm face, or else fat.

export const LOOK_VARYINGS = "varying vec4 vPaint; varying vec3 vFace, vLean;";

export const LOOK_DECLARATIONS = `${LOOK_VARYINGS}
uniform bool peeled;
vec3 shown(float r, float g, float b) { return pow(vec3(r, g, b) / 255.0, vec3(2.2)); }
// 1 where depth is positive, with an edge that is one pixel wide, or as soft as asked.
float within(float depth, float soft) {
  float width = max(min(fwidth(depth), 6.0), soft);
  return smoothstep(-width, width, depth);
}
// Lengths are the template's millimetres: across from the midline, and up from the floor.
vec3 withFace(vec3 skin, vec3 hair) {
  float across = abs(vFace.z), up = vFace.y;
  vec3 colour = mix(skin, shown(214., 138., 118.), 0.22 * smoothstep(26.0, 0.0, length(vec2(across - 44.0, up - 1572.0))));

  vec2 eye = vec2(across - 32.0, up - 1604.0);
  float arch = 1.0 - eye.x * eye.x / 182.0;
  float upper = 4.8 * arch - eye.y, lower = eye.y + 3.7 * arch;
  colour *= 1.0 - 0.13 * smoothstep(17.0, 6.0, length((eye - vec2(0.0, 3.0)) * vec2(0.85, 1.5)));
  float fromPupil = length(eye - vec2(-0.4, 0.9));
  vec3 ball = mix(shown(236., 230., 224.), shown(92., 64., 46.), within(6.5 - fromPupil, 0.2));
  ball = mix(ball, shown(30., 24., 22.), within(2.7 - fromPupil, 0.2));
  ball = mix(ball, vec3(1.0), within(0.9 - length(vec2(vFace.z - sign(vFace.z) * 31.6 - 1.9, eye.y - 2.3)), 0.2));
  colour = mix(colour, ball, within(min(upper, lower), 0.2));
  colour = mix(colour, 0.6 * hair, within(min(0.85 - abs(upper + 0.4), 4.0 * (arch + 0.12)), 0.25));

  float along = (across - 33.0) / 19.0;
  float brow = up - 1622.0 + 3.4 * (along + 0.08) * (along + 0.08);
  colour = mix(colour, hair, 0.8 * within((2.0 - 0.5 * clamp(along, -1.0, 1.0)) * (1.0 - pow(abs(along), 4.0)) - abs(brow), 0.6));

  float mouth = up - 1544.0 - 0.0068 * across * across, full = 1.0 - across * across / 520.0;
  float lip = min(full * (4.6 - exp(-across * across / 10.0)) - mouth, mouth + 6.0 * full);
  colour = mix(colour, shown(186., 112., 102.), 0.6 * within(lip, 0.9));
  colour = mix(colour, shown(120., 66., 60.), 0.8 * within(min(0.5 - abs(mouth), 3.0 * (full + 0.12)), 0.3));
  colour *= 1.0 - 0.35 * within(1.0 - length(vec2((across - 8.0) / 3.6, (up - 1567.0) / 1.6)), 0.5);
  return mix(skin, colour, step(-52.0, vFace.x));
}
// A garment, with a darker band along its edge.
vec3 wearing(vec3 under, vec3 cloth, float depth) {
  under *= 1.0 - 0.25 * smoothstep(-5.0, 0.0, depth);
  return mix(under, cloth * (0.74 + 0.26 * within(depth - 11.0, 0.6)), within(depth, 0.3));
}`;

export const LOOK_SURFACE = `
vec3 hair = shown(74., 55., 44.);
vec3 look = withFace(shown(206., 161., 131.), hair);
look = mix(look, hair * (1.0 + 0.1 * sin(0.9 * vFace.z + 2.0 * sin(0.05 * vFace.x)) * clamp(1.0 - 0.5 * fwidth(vFace.z), 0.0, 1.0)), within(vPaint.w, 1.2));
look = wearing(look, shown(206., 212., 218.), vPaint.z);
look = wearing(look, shown(58., 74., 108.), vPaint.y);
look = wearing(look, shown(78., 156., 160.), vPaint.x);
if (peeled) {
  vec3 wave = sin(330.0 * vLean + 1.6 * sin(210.0 * vLean.yzx));
  look = shown(232., 198., 116.) * (1.0 + 0.035 * (wave.x + wave.y + wave.z));
}
diffuseColor.rgb = look;
// Light that has scattered under the skin keeps its shadows warm.
totalEmissiveRadiance = look * vec3(0.16, 0.12, 0.1);`;
