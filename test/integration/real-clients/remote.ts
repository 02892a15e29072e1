import { join } from "node:path";
import { gitServer } from "../../sandbox/git-server.ts";
import { put } from "../../sandbox/support.ts";
import { folder } from "../../support/files.ts";

export const LOGIN = "fake7git3login5d1c9a";

/** Gives the project a mock remote on loopback, whose login only git's credential store holds. */
export const addRemote = async ({ home, sh, bare }) => {
  const projects = folder();
  const { origin } = await gitServer(projects, LOGIN);
  put(join(home, ".git-credentials"), `${origin.replace("//", `//x-access-token:${LOGIN}@`)}\n`);
  sh(`git config --global credential.helper store
    for name in shop other; do git init -q --bare ${projects}/acme/$name.git; done
    git remote add origin ${origin}/acme/shop.git; git add -A; git commit -qm Project --allow-empty`);
  await bare(["git", "push", "-qu", "origin", "main"]);
  return { origin, projects, inRemote: (words, name = "shop") => sh(`git -C ${projects}/acme/${name}.git ${words}`) };
};
