// Stands in, in the bundle, for packages that are imported and never called.
module.exports = {};
