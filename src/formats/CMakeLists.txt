lambent_layer(formats USES scene)
