// Ink asks this whether it is being developed. In the bundle it never is.
export const isDev = () => false;
