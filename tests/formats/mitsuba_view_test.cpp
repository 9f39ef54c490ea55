#include "formats/mitsuba_support.h"

namespace lambent::testing {
namespace {

class MitsubaView : public MitsubaTest {
 protected:
  void read_sensor(const std::string& type, const std::string& inside, const std::string& in_film = "") {
    read("<sensor type='" + type + "'>" + inside +
         "<film type='hdrfilm'><integer name='width' value='200'/>" + "<integer name='height' value='100'/>" +
         in_film + "</film></sensor>");
  }

  // Where a pixel lies on the plane one unit in front of the camera.
  Vec3d seen_at(double x, double y) const {
    const Camera& camera = scene.cameras.at(0);
    const PixelProjection p = pixel_projection(camera, scene.settings.film.resolution);
    return camera.transform.point({(x - p.cx) / p.fx, (p.cy - y) / p.fy, -1});
  }

  Vec3d shining(size_t light) const { return scene.lights.at(light).transform.vector({0, 0, -1}); }
};

TEST_F(MitsubaView, ABareSensorHasMitsubasDefaults) {
  read("<sensor type='perspective'/>");
  const Settings& settings = scene.settings;
  EXPECT_THAT(settings.film.resolution, ElementsAre(768, 576));
  EXPECT_EQ(settings.film.filter, Filter::kGaussian);
  EXPECT_EQ(settings.render.spp, 4u);
  EXPECT_EQ(settings.render.max_depth, 1024u);
  EXPECT_THAT(seen_at(0, 288), is_about(std::tan(radians(38.1848 / 2)), 0, 1));
}

TEST_F(MitsubaView, FieldOfViewAndPrincipalPoint) {
  const std::string fov = "<float name='fov' value='90'/>";
  read_sensor("perspective", fov);
  EXPECT_THAT(seen_at(0, 0), is_about(1, 0.5, 1));
  read_sensor("perspective", fov + "<string name='fov_axis' value='smaller'/>");
  EXPECT_THAT(seen_at(0, 0), is_about(2, 1, 1));
  read_sensor("perspective", fov + "<float name='principal_point_offset_x' value='0.1'/>" +
                                 "<float name='principal_point_offset_y' value='0.2'/>");
  EXPECT_THAT(seen_at(100, 50), is_about(-0.2, -0.2, 1));
}

TEST_F(MitsubaView, LookingDownMinusZPutsXOnTheRight) {
  read_sensor("thinlens", R"(<float name='fov' value='90'/><float name='aperture_radius' value='0.1'/>
      <float name='focus_distance' value='7'/>
      <transform name='to_world'><lookat origin='0,0,5' target='0,0,0' up='0,1,0'/></transform>)");
  EXPECT_THAT(seen_at(200, 0), is_about(1, 0.5, 4));
  EXPECT_EQ(scene.cameras[0].aperture_radius, 0.1);
  EXPECT_EQ(scene.cameras[0].focus_distance, 7);
}

TEST_F(MitsubaView, AnOrthographicViewIsSizedByItsTransform) {
  read_sensor("orthographic", "<transform name='to_world'><scale x='3' y='2' z='5'/></transform>");
  EXPECT_THAT(seen_at(200, 0), is_about(-3, 1, 1));
  EXPECT_DOUBLE_EQ(scene.cameras[0].near_clip, 0.05);
}

TEST_F(MitsubaView, FilmAndSampler) {
  read_sensor("perspective", "<sampler type='stratified'><integer name='sample_count' value='64'/></sampler>",
              R"(<integer name='crop_offset_x' value='10'/><integer name='crop_width' value='20'/>
      <string name='component_format' value='float32'/>
      <rfilter type='gaussian'><float name='stddev' value='0.25'/></rfilter>)");
  EXPECT_EQ(scene.settings.render.spp, 64u);
  EXPECT_THAT(scene.settings.film.crop, ::testing::Optional(ElementsAre(10, 0, 30, 100)));
  EXPECT_EQ(scene.settings.film.filter_radius, 1);
  EXPECT_FALSE(scene.settings.film.half);
  EXPECT_THAT(warnings.messages(), IsEmpty());
}

TEST_F(MitsubaView, LaterSensorsShareTheFirstFilm) {
  read(R"(<sensor type='perspective'/><sensor type='spherical' id='dome'>
      <film type='hdrfilm'><integer name='width' value='8'/></film></sensor>)");
  EXPECT_EQ(scene.cameras.at(1).name, "dome");
  EXPECT_EQ(scene.cameras.at(1).projection, Projection::kPanoramic);
  EXPECT_THAT(warnings.messages(), ElementsAre(AllOf(HasSubstr("scene.xml:3"), HasSubstr("first sensor"))));
}

TEST_F(MitsubaView, AlphaNeverHidesAnEnvironmentThatMitsubaShows) {
  const std::string sensor =
      "<sensor type='perspective'><film type='hdrfilm'><string name='pixel_format' "
      "value='rgba'/></film></sensor>";
  read(sensor);
  EXPECT_TRUE(scene.settings.film.transparent);
  read(sensor + "<emitter type='constant'/>");
  EXPECT_FALSE(scene.settings.film.transparent);
  read(sensor + "<emitter type='constant'/>" +
       "<integrator type='path'><boolean name='hide_emitters' value='true'/></integrator>");
  EXPECT_TRUE(scene.settings.film.transparent);
}

TEST_F(MitsubaView, DepthCountsOneLessThanMitsuba) {
  read("<integrator type='direct'/>");
  EXPECT_EQ(scene.settings.render.max_depth, 1u);
  read("<integrator type='path'><integer name='max_depth' value='-1'/></integrator>");
  EXPECT_EQ(scene.settings.render.max_depth, 1024u);
  read(
      "<integrator type='aov'><integrator type='path'><integer name='max_depth' "
      "value='3'/></integrator></integrator>");
  EXPECT_EQ(scene.settings.render.max_depth, 2u);
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("aov")));
}

TEST_F(MitsubaView, LightsPointWhereMitsubasDo) {
  folder.write("sky.exr", "");
  read(R"(<emitter type='spot'/>
      <emitter type='directional'><vector name='direction' value='0, -2, 0'/></emitter>
      <emitter type='point'><point name='position' value='1, 2, 3'/><rgb name='intensity' value='4'/></emitter>
      <emitter type='envmap'><string name='filename' value='sky.exr'/><float name='scale' value='2'/></emitter>)");
  EXPECT_THAT(shining(0), is_about(0, 0, 1));
  EXPECT_EQ(scene.lights[0].inner_angle, 15);
  EXPECT_EQ(scene.lights[0].outer_angle, 20);
  EXPECT_THAT(shining(1), is_about(0, -1, 0));
  EXPECT_THAT(scene.lights.at(2).transform.origin, is_about(1, 2, 3));
  EXPECT_THAT(scene.lights[2].color, is_about(4, 4, 4));
  // The middle of Mitsuba's map is +Z, and three quarters across is -X.
  EXPECT_THAT(shining(3), is_about(0, 0, 1));
  EXPECT_THAT(scene.lights[3].transform.x, is_about(-1, 0, 0));
  EXPECT_EQ(scene.lights[3].intensity, 2);
}

TEST_F(MitsubaView, TheSunStandsWhereMitsubasDoesAndIsAsBright) {
  read("<emitter type='sunsky'><float name='sky_scale' value='0'/></emitter>");
  EXPECT_THAT(-shining(0), is_within(0.0514, 0.6917, 0.7203, 5e-3));  // To within the sun's radius.
  EXPECT_NEAR(luminance(scene.lights[0].color) * scene.lights[0].intensity, 1.24, 0.06);

  read("<emitter type='sunsky'><vector name='sunDirection' value='1, 1, 0'/></emitter>", "0.6.0");
  ASSERT_EQ(scene.lights.size(), 1u);
  EXPECT_NEAR(scene.lights[0].sky.sun_elevation, 45, 1e-6);
  EXPECT_NEAR(scene.lights[0].sky.sun_azimuth, 90, 1e-6);
  EXPECT_EQ(scene.lights[0].sky.ground_albedo, all_three(0.2f));
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("another sky model")));
}

}  // namespace
}  // namespace lambent::testing
